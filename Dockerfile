FROM python:3.15-slim AS build
COPY . /source
RUN python -m venv /opt/crossdock \
    && /opt/crossdock/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.15-slim
COPY --from=build /opt/crossdock /opt/crossdock
ENV PATH=/opt/crossdock/bin:$PATH
RUN useradd --uid 10001 crossdock && install --directory --owner crossdock /site
USER 10001
WORKDIR /site
EXPOSE 4080 4022 4081
ENTRYPOINT ["crossdock"]
CMD ["--help"]

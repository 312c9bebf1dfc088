"""The commands that check a bundle. The manual has the same ones, and none holds any text of a partner's."""

from enum import StrEnum

_VERIFY = r"""openssl cms -verify -binary -inform DER -in {0}signature.p7s -content {0}content \
  -nointern -certfile {0}signer.pem -noverify -out /dev/null
openssl x509 -in {0}signer.pem -noout -subject -dates -fingerprint -sha256"""


class Step(StrEnum):
    SIGNATURE = _VERIFY.format("")
    MDN_SIGNATURE = _VERIFY.format("mdn/")
    MIC = r"""mic=$(openssl dgst "-$(cat digest)" -binary content | openssl base64 -A | tr -d =)
grep -ai -A 1 '^Received-Content-MIC' mdn/content | grep -aF -e "${mic:?}"
grep -ai -e '^Original-Message-ID' -e '^Disposition' mdn/content"""

    # From `content` to `payload`, a layer at a time.
    DROP_HEADERS = r"sed '0,/^\r\?$/d' content > body"
    COPY = "cp content body"
    DECODE = r"tr -d '\r\n' < body | openssl base64 -d -A > next && mv next body"
    # Most builds of OpenSSL have no zlib. After these eight bytes, gzip takes a zlib stream for one of its own.
    INFLATE = r"""{ printf '\37\213\10\0\0\0\0\0'; openssl asn1parse -inform DER -in body |
  sed -n 's/.*OCTET STRING *\[HEX DUMP\]://p' | basenc --base16 -d; } |
  gzip -dc 2> /dev/null | sed '0,/^\r\?$/d' > next && mv next body"""
    COMPARE = "cmp body payload"
    COMPARE_LINES = r"tr -d '\r' < body > next && tr -d '\r' < payload | cmp next -"
    COMPARE_ATTACHMENTS = r"sed '0,/^\r\?$/d' payload | cmp body -"

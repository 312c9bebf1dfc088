# A file in this folder is merged under every X12 spec.
codeLists:
  units: {EA: each, CA: case}

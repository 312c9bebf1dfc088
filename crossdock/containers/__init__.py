"""Archives, MIME messages and PDFs, taken apart into the files that they hold. Nothing here knows of documents."""

# Any X12 or EDIFACT document as its segments. It has no rules, so nothing it maps is called conformant.
title: Any document, segment by segment
standard: "*"

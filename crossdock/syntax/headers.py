"""Patterns for where an interchange begins, before its delimiters are known."""

import re

from crossdock.syntax.dialect import BREAKS, wrapped

# No header or trailer is longer, however it is wrapped and padded.
REACH = 2048
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
FILLER = b" \t\r\n\f\0\x1a"  # what editors and fixed-width records leave around the content
IGNORABLE = FILLER + BYTE_ORDER_MARK

SIGN = rb"[^A-Za-z0-9 \r\n]"
_ISA, _UNA, _UNB = map(wrapped, (b"ISA", b"UNA", b"UNB"))

# Enough where a segment or a word starts.
LIKELY = b"%s%s|%s(?:%s%s){3}|%s[+\x1d]" % (_ISA, SIGN, _UNA, SIGN, BREAKS, _UNB)

# Enough within a word too, as it must be where a file broke off and another was appended. VISA and TUNA are not.
_QUALIFIER = BREAKS.join((b"(?P=separator)", b"0", rb"\d", b"(?P=separator)"))
_INFORMATION = rb"(?:%s[^\r\n]){0,10}?%s" % (BREAKS, BREAKS)
_ID_QUALIFIER = BREAKS.join((b"(?P=separator)", rb"\w", rb"\w", b"(?P=separator)"))
_ELEMENT = rb"(?>(?:\?.|[^+'\x1d]){0,200})[+\x1d]"  # a UNB has three before its date
_SURE = b"|".join(
    (
        rb"%s(?=(?P<separator>%s))(?:%s%s){2}%s" % (_ISA, SIGN, _QUALIFIER, _INFORMATION, _ID_QUALIFIER),
        rb"%s\W{6,30}%s" % (_UNA, _UNB),
        rb"%s[+\x1d]%s%s(?:%s){3}[\d\r\n]{6,26}[:\x1f]" % (_UNB, BREAKS, wrapped(b"UNO"), _ELEMENT),
    )
)
SURE = re.compile(_SURE)

HEADER = re.compile(rb"(?<![A-Za-z])(?:%s)|%s" % (LIKELY, _SURE))
AFTER_TRAILER = re.compile(rb"(?:%s|(?<=[\d\s\0\x1a]))(?:%s)|%s" % (BYTE_ORDER_MARK, LIKELY, _SURE))
# Documents that have lost their interchange header are read too, so that none is skipped as stray text.
START = re.compile(
    rb"%s|(?<![A-Za-z])(?:UN[HG]\+|GS(?P<a>[^\w\s])[A-Z]{2}(?P=a)|ST(?P<b>[^\w\s])\d{3}(?P=b))" % HEADER.pattern
)
# A UNB belongs to the UNA before it, even to a faulty one.
UNA_AND_UNB = re.compile(rb"%s(?:(?!%s).){0,29}?%s" % (_UNA, _UNA, _UNB), re.DOTALL)

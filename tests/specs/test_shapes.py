import random

import pytest

from benchmarks.shapes import SHAPES, long_856
from crossdock.assessment.stages import assess
from crossdock.intake.offline import Examiner
from crossdock.syntax.issues import errors
from tests.mapping.documents import BUILT_IN, read_back
from tests.syntax.bills import data_of, documents_in


@pytest.mark.parametrize("name", SHAPES)
def test_a_benchmark_s_file_has_errors_only_where_it_is_meant_to(name):
    examiner = Examiner(BUILT_IN)
    assessments = [assess(examiner.plan(document), document) for document in documents_in(SHAPES[name](12))]

    assert {bool(errors(each.issues)) for each in assessments} == {name.startswith("faulty")}


def test_a_long_ship_notice_is_written_whatever_the_order_of_its_lines():
    notice, spec = data_of(long_856(150)), BUILT_IN.get("x12/856")
    shuffled = notice | {"lines": random.Random(1).sample(notice["lines"], 150)}

    assert read_back(spec, shuffled).data == notice

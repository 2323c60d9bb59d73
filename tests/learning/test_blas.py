from threadpoolctl import threadpool_info, threadpool_limits

from tests.learning.jobs import BRAID, NOW, evidence_of, history


def test_the_callers_own_number_of_blas_threads_is_left_as_it_was():
    with threadpool_limits(2):
        before = threadpool_info()
        evidence_of(BRAID, history(0, 20)).shares(NOW)
        assert threadpool_info() == before

"""Long division, with arrays in and out, against Python's integers."""

import numpy as np
import pytest

import halocell as hc


def integers(words):
    return [int.from_bytes(row.tobytes(), "little") for row in np.ascontiguousarray(np.atleast_2d(words))]


def random_words(shape, dtype):
    return np.random.default_rng(27).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


@pytest.mark.parametrize("dtype", [np.uint32, np.uint64])
@pytest.mark.parametrize("shape", [(5, 9), (3000,)])
def test_arrays_come_back_in_the_shape_and_type_of_the_input(dtype, shape):
    x, d = random_words(shape, dtype), int(np.iinfo(dtype).max) - 58
    result = hc.divide(input=x, divisor=d)
    assert (result.quotients.shape, result.quotients.dtype, result.remainders.dtype) == (shape, dtype, dtype)
    got = zip(integers(result.quotients), result.remainders.tolist(), strict=True)
    assert list(got) == [divmod(number, d) for number in integers(x)]
    assert result.record["word_bits"] == 8 * x.itemsize


def test_divisors_are_exact_from_a_list_an_array_or_a_file(tmp_path):
    x, divisors = random_words((6, 3), np.uint64).T, [1, 2**63 + 1, 10]
    np.save(tmp_path / "d.npy", np.array(divisors, np.uint64))
    for given in (divisors, np.array(divisors, np.uint64), tmp_path / "d.npy"):
        result = hc.divide(input=x, divisors=given, keep_quotients=False)
        assert result.remainders.tolist() == [number % d for number, d in zip(integers(x), divisors, strict=True)]
        assert result.quotients is None


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"input": np.ones((2, 2)), "divisor": 3}, "holds float64"),
        ({"input": np.ones((2, 0), np.uint32), "divisor": 3}, "not empty"),
        ({"divisor": 2**32}, "from 1 to 2\\^32 - 1"),
        ({"divisor": 1e18 + 7}, "may have been rounded"),
        ({"input": 2**100, "divisor": 3}, "must be words"),
        ({"divisors": [3, -1]}, "whole numbers"),
        ({"divisors": np.array([3, -1])}, "whole numbers"),
        ({"divisors": [3, 2.5]}, "whole numbers"),
        ({"divisors": [3, 0]}, "index 1 is 0"),
        ({"divisors": [3]}, "each of 2 numbers"),
    ],
)
def test_bad_input_is_refused_with_its_cause(keywords, words):
    with pytest.raises(hc.InputError, match=words):
        hc.divide(**{"input": np.ones((2, 2), np.uint32), **keywords})


def test_a_forecast_takes_the_same_arrays():
    x = np.ones((1000, 8), np.uint32)
    row = hc.predict_divide(input=x, divisors=[3] * 1000, machine="h100-infiniband").iloc[0]
    assert (row["grade"], row["bytes_per_device"]) == ("calibrated", 2 * x.nbytes + 2 * 4000)

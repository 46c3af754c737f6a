import pytest

from medbp import BPRegressor, InputError
from medbp.papers import load_paper
from medbp.papers.settings import departures, varied


@pytest.mark.parametrize("study", ["breast", "colorectal", "pathway"])
def test_another_main_size_is_a_departure_though_the_same_sizes_are_compared(study):
    paper = load_paper(study)
    settings = dict(paper.settings)
    design, network = {"hidden_sizes": settings.pop("hidden_sizes")}, BPRegressor(**settings)
    assert not departures(paper, network, design)
    assert list(departures(paper, varied(network, hidden=20), design)) == ["hidden"]


def test_a_varied_network_lists_its_layers_and_refuses_a_wrong_option():
    assert [varied(BPRegressor(), hidden=hidden).hidden for hidden in (3, (8, 4))] == [[3], [8, 4]]
    with pytest.raises(InputError, match="activation must be one of"):
        varied(BPRegressor(), activation="step")

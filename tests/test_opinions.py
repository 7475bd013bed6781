import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from torch.distributions import Dirichlet, kl_divergence

from evidssl import InputError, Opinion, evidential_loss
from evidssl.basics.opinions import EVIDENCE
from evidssl.learning.losses import ordinal_loss

evidences = arrays(float, array_shapes(max_dims=3, min_side=2), elements=st.floats(0, 1e5))


@given(evidences)
def test_masses_and_probabilities_sum_to_one(evidence):
    opinion, tensors = Opinion(evidence), Opinion(torch.tensor(evidence))
    assert np.allclose(opinion.belief.sum(-1) + opinion.uncertainty, 1)
    assert np.allclose(opinion.probability.sum(-1), 1)
    assert np.allclose(tensors.belief.numpy(), opinion.belief)


def test_the_papers_example():
    assert Opinion([0.1, 0.1, 0.1]).uncertainty == pytest.approx(0.91, abs=0.005)


@pytest.mark.parametrize("evidence", [[-1, 2], [np.nan, 1], [np.inf, 1], 3.0, []])
def test_bad_evidence(evidence):
    with pytest.raises(InputError, match="Evidence"):
        Opinion(evidence)


@given(evidences, st.floats(0, 1))
def test_eq_7_against_torch_distributions(evidence, weight):
    alpha = torch.tensor(evidence) + 1
    rest = alpha.clone()
    rest[..., 1] = 1
    divergence = kl_divergence(Dirichlet(rest), Dirichlet(torch.ones_like(rest)))
    expected = (alpha.sum(-1).digamma() - alpha[..., 1].digamma() + weight * divergence).mean()
    target = torch.ones(alpha.shape[:-1], dtype=torch.long)
    assert evidential_loss(alpha - 1, target, kl_weight=weight).item() == pytest.approx(expected.item(), abs=1e-6)


def test_the_loss_asks_for_more_right_evidence_and_less_wrong():
    evidence = torch.tensor([[2.0, 3.0, 0.0]], requires_grad=True)
    evidential_loss(evidence, torch.tensor([0])).backward()
    assert evidence.grad[0, 0] < 0 < evidence.grad[0, 1]


@pytest.mark.parametrize("target", [[3], [-1], [0.5], [[0, 1, 0]]])
def test_bad_targets(target):
    with pytest.raises(InputError, match="target"):
        evidential_loss(torch.ones(1, 3), torch.tensor(target))


def test_ordinal_loss_prefers_the_same_strength_on_any_grid():
    best = []
    for cells in (180, 720):
        grid = torch.arange(cells) * 360 / cells
        target, guess = (torch.softmax(-0.5 * ((grid - 90) / width) ** 2, 0) for width in (2, 4))
        strengths = torch.logspace(-1, 2, 300)[:, None]
        best.append(strengths[ordinal_loss(cells * strengths * guess, target, (grid - 90).abs() > 5, 1).argmin()])
    assert best[0].item() == pytest.approx(best[1].item(), rel=0.1)


@pytest.mark.parametrize("kind", [np.array, torch.tensor])
def test_softplus_evidence_is_torchs_and_does_not_overflow(kind):
    logits = [-1000.0, -2.0, 0.0, 3.0, 1000.0]
    assert np.allclose(EVIDENCE["softplus"](kind(logits)), torch.nn.functional.softplus(torch.tensor(logits)))

import numpy as np
import pytest
from scipy import sparse

from compare_ppl.goodgrief import UNRATED, prank, training
from compare_ppl.goodgrief.decoding import INDEPENDENT, Decoder
from compare_ppl.goodgrief.loss import aspect_losses, rank_loss
from compare_ppl.goodgrief.meta_models import Group, Unanimity

DECODER = Decoder(Unanimity(), (Group((0, 1), 2),))
LEVELS = np.array([2, 2])


@pytest.fixture(scope="module")
def noise():
    """Ranks that the features say nothing about, but that a perceptron can learn by heart."""
    random = np.random.default_rng(0)
    features = sparse.csr_array((random.random((240, 2000)) < 0.02).astype("f4"))
    trainer = training.Trainer(features, np.arange(200), np.arange(200, 240), seed=0)
    return trainer, random.integers(0, 2, (240, 2), np.int32)


def test_rank_loss_skips_blanks_per_aspect():
    ranks = np.array([[0, UNRATED, UNRATED], [4, 1, UNRATED]])
    np.testing.assert_array_equal(aspect_losses(np.full((2, 3), 1), ranks), [2, 0, np.nan])
    assert rank_loss(np.full((2, 3), 1), ranks) == 1


def test_joint_training_sees_agreement_scores_that_were_held_out(noise, monkeypatch):
    trainer, ranks = noise
    seen, epoch = [], prank.epoch

    def spy(learner, *arguments):
        if learner.decoder == DECODER:
            seen.append(np.asarray(arguments[5]))
        return epoch(learner, *arguments)

    monkeypatch.setattr(prank, "epoch", spy)
    model = trainer.fit(ranks, LEVELS, DECODER, rule="between", average=False, epochs=1)

    unanimous = ranks[:200, 0] == ranks[:200, 1]
    own_scores = model.meta_scores(trainer.features[:200])[:, 0]
    assert np.mean((own_scores > 0) == unanimous) > 0.8
    assert 0.35 < np.mean((seen[0][:200, 0] > 0) == unanimous) < 0.65
    assert np.mean(seen[0][:200] != 0) > 0.9


def test_the_epochs_and_scale_chosen_are_the_best_on_the_development_rows(noise):
    trainer, ranks = noise

    def fit(**settings):
        model = trainer.fit(ranks, LEVELS, DECODER, rule="between", average=False, **settings)
        return model, rank_loss(model.predict(DECODER, trainer.features[200:]), ranks[200:])

    chosen, least = fit()
    losses = [
        fit(epochs=epochs, agreement_scale=scale)[1]
        for epochs in (1, 2, 3)
        for scale in training.AGREEMENT_SCALES
    ]
    assert least <= min(losses) < max(losses)
    again, _ = fit(epochs=chosen.epochs, agreement_scale=chosen.agreement_scale)
    np.testing.assert_array_equal(again.weights, chosen.weights)


def test_decoding_alone_leaves_the_rankers_as_pranks(noise):
    trainer, ranks = noise
    options = {"rule": "margin", "average": False, "epochs": 2, "agreement_scale": 3}
    alone = trainer.fit(ranks, LEVELS, INDEPENDENT, **options)
    decoded = trainer.fit(ranks, LEVELS, DECODER, joint=False, **options)
    joint = trainer.fit(ranks, LEVELS, DECODER, **options)
    np.testing.assert_array_equal(decoded.weights, alone.weights)
    assert (joint.weights != alone.weights).any()

import gc
import time
import zipfile
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from compare_ppl import DataWarning, InputError, limits
from compare_ppl.files.storage import load_archive, save_archive
from compare_ppl.rating import GoodGriefRater, MajorityRater, OrdinalRater, PRankRater, load_rater

SAVED = Path(__file__).parent / "saved"
LEARNERS = [OrdinalRater(prior_scale=1), GoodGriefRater(average=True), PRankRater(average=True)]
each_learner = pytest.mark.parametrize("rater", LEARNERS, ids=lambda rater: type(rater).__name__)


@pytest.mark.parametrize(
    "rater",
    [
        *LEARNERS,
        PRankRater(similarity=True, average=True),
        pytest.param(GoodGriefRater(meta_model="order", average=True), marks=pytest.mark.slow),
    ],
    ids=repr,
)
def test_raters_learn_and_survive_saving(rater, example, tmp_path):
    texts, stars = example
    rater = clone(rater).fit(texts[:180], stars[:180])
    majority = MajorityRater().fit(texts[:180], stars[:180])
    assert rater.score(texts[180:], stars[180:]) > 0.8 * majority.score(texts[180:], stars[180:])

    rater.save(tmp_path / "first")
    loaded = load_rater(tmp_path / "first")
    assert loaded.get_params() == rater.get_params()
    pd.testing.assert_frame_equal(loaded.explain(texts[180:]), rater.explain(texts[180:]))
    pd.testing.assert_frame_equal(loaded.summary_, rater.summary_)
    clone(rater).fit(texts[:180], stars[:180]).save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_the_score_is_minus_the_rank_loss_with_columns_matched_by_name():
    stars = pd.DataFrame({"a": [5, 5, 1, None] * 15, "b": [1.5, 1.5, 1.5, 3] * 15})
    rater = MajorityRater().fit(["same words"] * 60, stars)
    assert rater.predict(["anything"]).tolist() == [[5, 1.5]]
    # a is 4 off in one rating of three. b is 3 half stars off in one of four.
    assert rater.score(["x"] * 60, stars[["b", "a"]]) == pytest.approx(-(4 / 3 + 3 / 4) / 2)


def test_probabilities_cover_each_aspects_own_scale(fitted, example):
    probabilities = fitted.predict_proba(example[0][180:])
    assert [each.shape for each in probabilities] == [(60, 5)] * 3 + [(60, 10)]
    for table, levels, stars in zip(
        probabilities, fitted.levels_, fitted.predict(example[0][180:]).T, strict=True
    ):
        np.testing.assert_allclose(table.sum(axis=1), 1)
        np.testing.assert_array_equal(levels[(table.cumsum(axis=1) < 0.5).sum(axis=1)], stars)


def test_explanations_name_the_telling_phrases(fitted):
    explained = fitted.explain(
        ["The sound is superb! Terrible battery, dead in two hours."], phrases=2
    )
    explained = explained.set_index("aspect")
    assert any("superb" in phrase for phrase in explained.loc["sound", "raised_by"])
    assert "terrible" in explained.loc["battery", "lowered_by"]


def test_overruled_means_that_the_meta_model_changed_a_rankers_rating(example):
    texts, stars = example[0][:180], example[1][:180]
    options = {"epochs": 3, "average": True}
    joint = GoodGriefRater(joint_training=False, agreement_scale=3, **options).fit(texts, stars)
    explained = joint.explain(example[0][180:])
    alone = PRankRater(**options).fit(texts, stars).predict(example[0][180:])
    np.testing.assert_array_equal(explained["alone"], alone.ravel())
    np.testing.assert_array_equal(
        explained["overruled"], (joint.predict(example[0][180:]) != alone).ravel()
    )
    assert explained["overruled"].any()
    assert not explained.query("aspect == 'overall'")["overruled"].any()  # alone on its scale


@each_learner
def test_texts_with_no_known_word_get_the_median(rater, example):
    rater = clone(rater).fit(example[0][:180], example[1][:180])
    median = example[1][:180].quantile(0.5, interpolation="lower").tolist()
    assert rater.predict(["", None, np.nan, "zzz"]).tolist() == [median] * 4
    assert rater.predict([]).shape == (0, 4)


@each_learner
def test_a_constant_aspect_and_a_missing_level(rater, example):
    texts, stars = example[0][:180], example[1][:180].assign(comfort=4)
    stars["sound"] = stars["sound"].replace(3, np.nan)
    with pytest.warns(DataWarning, match="'comfort': every rating is 4"):
        rater = clone(rater).fit(texts, stars)
    assert rater.levels_[0].tolist() == [1, 2, 3, 4, 5]
    assert (rater.predict(example[0])[:, 1] == 4).all()


@pytest.mark.slow
@pytest.mark.parametrize("rater", [OrdinalRater(), *LEARNERS[1:]], ids=repr)
def test_one_aspect_and_a_handful_of_rows(rater):
    texts, stars = (
        ["very good", "so good", "very bad", "so bad"] * 2 + ["unrated"],
        [5, 5, 1, 1] * 2,
    )
    with pytest.warns(DataWarning) as caught:
        rater = clone(rater).fit(texts, [*stars, None])
    assert "1 of 9 reviews rate no aspect" in str(caught[0].message)
    assert "with 8 rated reviews" in str(caught[1].message)
    good, bad = rater.predict(["good", "bad"])
    assert good > 3 > bad


@pytest.mark.slow
def test_pipelines_and_grid_search(example):
    texts, stars = example
    pipeline = make_pipeline(CountVectorizer(binary=True), PRankRater(average=True))
    search = GridSearchCV(pipeline, {"prankrater__epochs": [1, 8]}, cv=2, error_score="raise")
    assert search.fit(texts, stars).best_params_ == {"prankrater__epochs": 8}
    assert search.predict(texts[:2]).shape == (2, 4)
    search = GridSearchCV(OrdinalRater(), {"prior_scale": [0, 1]}, cv=2, error_score="raise")
    assert search.fit(texts, stars).best_params_ == {"prior_scale": 1}


def test_other_containers_give_the_same_rater(example):
    texts, stars = example
    expected = PRankRater().fit(texts, stars).predict(texts)
    frame = pl.from_pandas(stars)
    for x, y in [
        (pl.Series(texts), frame),
        (texts.to_frame(), stars.to_numpy()),
        (tuple(texts), stars.to_numpy().tolist()),
    ]:
        np.testing.assert_array_equal(PRankRater().fit(x, y).predict(x), expected)


def arrays_kept():
    """JAX's threads let go of a call's inputs a little after it, and a collection frees them."""
    counts = []
    while len(counts) < 3 or len(set(counts[-3:])) > 1:
        time.sleep(0.05)
        gc.collect()
        counts.append(len(jax.live_arrays()))
    return counts[-1]


@each_learner
def test_refitting_on_data_of_a_similar_size_compiles_and_keeps_nothing(rater, example):
    texts, stars = example
    compiled = []

    def listen(event, *_, **__):
        if event.endswith("backend_compile_duration"):
            compiled.append(event)

    clone(rater).fit(texts[:180], stars[:180]).predict(texts[:30])
    arrays = arrays_kept()
    jax.monitoring.register_event_duration_secs_listener(listen)
    try:
        clone(rater).set_params(random_state=1).fit(texts[3:182], stars[3:182]).predict(texts)
        assert not compiled
        assert arrays_kept() <= arrays
        jax.jit(lambda x: x + 1)(0)
        assert compiled  # the listener does hear a compilation
    finally:
        jax.monitoring.unregister_event_duration_listener(listen)


@pytest.mark.parametrize(
    ("rater", "message"),
    [
        (OrdinalRater(prior_scale=-1), "prior_scale must be a number"),
        (OrdinalRater(random_state=-1), "random_state must be a whole number"),
        (PRankRater(epochs=0), "epochs must be a whole number of 1 or more"),
        (PRankRater(rule="other"), "rule must be one of"),
        (GoodGriefRater(meta_model="other"), "meta_model must be one of"),
        (GoodGriefRater(agreement_scale=np.nan), "agreement_scale must be a number"),
        (GoodGriefRater(meta_model="order", scales="1-100"), "4 aspects of 100 levels"),
    ],
)
def test_bad_options(rater, message, example):
    with pytest.raises(InputError, match=message):
        rater.fit(*example)


@pytest.mark.filterwarnings("ignore::compare_ppl.DataWarning")
def test_bad_reviews(fitted, example):
    with pytest.raises(NotFittedError):
        OrdinalRater().predict(["text"])
    on_matrix = MajorityRater().fit(np.eye(3), [1, 2, 3])
    for call, message in [
        (lambda: fitted.predict("one text"), "in a list"),
        (lambda: fitted.predict(np.eye(3)), "fitted on texts"),
        (lambda: on_matrix.predict(["text"]), "fitted on a matrix"),
        (lambda: on_matrix.predict(np.eye(4)), "has 4 features"),
        (lambda: on_matrix.predict(sparse.csr_array([[1, 0, 0], [0, np.nan, 0]])), "NaN"),
        (lambda: fitted.predict(pd.DataFrame({"a": ["x"], "b": ["y"]})), "its text column"),
        (lambda: fitted.predict(["x" * (limits.MAX_TEXT_LENGTH + 1)]), "the limit is"),
        (lambda: OrdinalRater().fit(example[0], example[1][:5]), "240 reviews, but y has 5"),
        (lambda: OrdinalRater().fit(["", "one", "two"], [1, 2, 3]), "share a word"),
        (lambda: OrdinalRater().fit(["a"], np.ones((1, limits.MAX_ASPECTS + 1))), "the limit is"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_a_fit_too_large_for_memory_is_refused(example, monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 1000)
    with pytest.raises(InputError, match="GiB of memory"):
        OrdinalRater().fit(*example)


def test_text_without_spaces_draws_a_warning():
    with pytest.warns(DataWarning, match="Japanese, which has no spaces"):
        MajorityRater().fit([f"お茶がとても美味しいです。{n}" for n in range(60)], [1, 2] * 30)


@pytest.mark.parametrize("name", ["ordinal", "good-grief", "prank", "majority"])
def test_version_1_files_still_open(name):
    """Each was fitted to "sweet tea, kind staff" and the like, on tea (1-5) and staff (1-5)."""
    rater = load_rater(SAVED / f"{name}-1.zip")
    expected = [[1, 1], [1, 1]] if name == "majority" else [[5, 1], [1, 5]]
    assert rater.predict(["sweet tea, rude staff", "bitter tea, kind staff"]).tolist() == expected


def test_a_version_1_rater_still_reads_text_uncleaned(tmp_path):
    load_rater(SAVED / "ordinal-1.zip").save(tmp_path / "again.zip")
    for path in (SAVED / "ordinal-1.zip", tmp_path / "again.zip"):
        assert load_rater(path).predict(['<a title="sweet tea, rude staff">']).tolist() == [[5, 1]]


def test_version_2_files_still_open():
    """Fitted as those of version 1 were, but with 😍 for some sweet tea and 🤢 for some bitter."""
    reviews = ["😍 rude<br>staff", "🤢 kind staff"]
    assert load_rater(SAVED / "ordinal-2.zip").predict(reviews).tolist() == [[5, 1], [1, 5]]


def test_unsound_files_are_refused(tmp_path):
    path = SAVED / "ordinal-1.zip"
    assert all(name.endswith((".json", ".npy")) for name in zipfile.ZipFile(path).namelist())
    _, meta, arrays = load_archive(path, "rater", 1)
    save_archive(tmp_path / "newer", "rater", 99, meta, arrays)
    save_archive(tmp_path / "mixed", "rater", 1, meta, arrays | {"mix": np.eye(2)})
    (tmp_path / "short").write_bytes(path.read_bytes()[:-100])
    for name, message in [("newer", "newer version"), ("mixed", "damaged"), ("short", "cut short")]:
        with pytest.raises(InputError, match=message):
            load_rater(tmp_path / name)


@pytest.mark.parametrize(
    "rater",
    [
        MajorityRater(),
        pytest.param(PRankRater(epochs=2), marks=pytest.mark.slow),
        pytest.param(GoodGriefRater(epochs=2), marks=pytest.mark.slow),
        pytest.param(OrdinalRater(prior_scale=1), marks=pytest.mark.slow),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_estimator_checks(rater):
    for_classifiers = "takes whatever has predict_proba for a classifier"
    names = ["check_estimator_sparse_array", "check_estimator_sparse_matrix"]
    excused = dict.fromkeys(names, for_classifiers) if hasattr(rater, "predict_proba") else None
    estimator_checks.check_estimator(rater, expected_failed_checks=excused)
    estimator_checks.check_dataframe_column_names_consistency(type(rater).__name__, rater)


def test_reordered_feature_columns_are_refused_also_after_saving(tmp_path):
    counts = pd.DataFrame({"good": [1, 0] * 30, "bad": [0, 1] * 30})
    rater = MajorityRater().fit(counts, [5, 1] * 30)
    rater.save(tmp_path / "rater")
    for each in (rater, load_rater(tmp_path / "rater")):
        assert len(each.predict(counts)) == 60
        with pytest.raises(InputError, match="same order"):
            each.predict(counts[["bad", "good"]])


def test_numbers_in_place_of_text_are_refused(example):
    texts, stars = example
    with pytest.raises(InputError, match="no text"):
        MajorityRater().fit(stars["sound"], stars)
    rater = MajorityRater().fit(texts, stars)
    with pytest.raises(InputError, match="holds 4 and no text"):
        rater.predict([4, 5])
    assert len(rater.predict([10, "Ten out of ten", None])) == 3


@pytest.mark.parametrize("seed", [None, np.int64(3), np.random.RandomState(3)])
def test_any_seed_that_scikit_learn_takes(seed, example, tmp_path):
    texts, stars = example
    PRankRater(epochs=1, random_state=seed).fit(texts, stars).save(tmp_path / "rater")
    assert load_rater(tmp_path / "rater").predict(texts).shape == stars.shape


@pytest.mark.parametrize(
    "rater", [pytest.param(LEARNERS[0], marks=pytest.mark.slow), LEARNERS[2]], ids=repr
)
def test_copies_do_not_flatter_the_held_out_error(rater):
    rng = np.random.default_rng(0)
    words = [f"word{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(400)]
    texts = [" ".join(rng.choice(words, 15)) for _ in range(240)]
    stars = rng.integers(1, 6, 240)
    summary = clone(rater).fit(texts * 3, np.tile(stars, 3)).summary_
    assert summary["held_out_error"].item() > 0.75 * summary["error_without_text"].item()

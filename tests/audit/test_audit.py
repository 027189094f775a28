"""An audit, on made-up reviews in which the reader cannot know what the commonest fault is."""

import numpy as np
import pandas as pd
import pytest

from compare_ppl import DataWarning, Effort, InputError, load, prepare, rank
from compare_ppl.cli import main

ASPECTS = "battery,sound"
SAYINGS = {
    ("battery", "praise"): ["The battery is great", "Excellent battery life"],
    ("battery", "complaint"): ["It conks out by noon", "Mine conks out", "The battery is awful"],
    ("sound", "praise"): ["The sound is lovely", "Great sound"],
    ("sound", "complaint"): ["The sound is terrible", "Poor sound"],
}
RATES = {"Alvora": [0.1, 0.45, 0.3, 0.1], "Brixo": [0.35, 0.1, 0.1, 0.3]}
FILLERS = ["I ordered them", "They came", "My sister got a pair", "I opened the box"]
QUICK = {"aspects": ASPECTS, "effort": Effort(steps=100, draws=100), "language": "en"}


@pytest.fixture(scope="module")
def truth():
    """A row for each thing that each review says."""
    rng, rows, kinds = np.random.default_rng(0), [], list(SAYINGS)
    for number in range(900):
        rates = RATES[product := list(RATES)[number % 2]]
        picks = [
            (n, rng.choice(3, p=[*rates[n : n + 2], 1 - sum(rates[n : n + 2])])) for n in (0, 2)
        ]
        said = [kinds[first + pick] for first, pick in picks if pick < 2]
        parts = [f"{rng.choice(FILLERS)} on day {number}", *(rng.choice(SAYINGS[k]) for k in said)]
        rows += [(product, ". ".join(parts) + ".", *kind) for kind in said or [("", "none")]]
    return pd.DataFrame(rows, columns=["product", "text", "aspect", "opinion"])


@pytest.fixture(scope="module")
def reviews(truth):
    return truth[["product", "text"]].drop_duplicates(ignore_index=True)


@pytest.fixture(scope="module")
def unchecked(reviews):
    return rank(reviews, **QUICK)


@pytest.fixture(scope="module")
def audit(unchecked, truth):
    return unchecked.to_audit(200)[["text"]].merge(truth.drop(columns="product"))


@pytest.fixture(scope="module")
def audited(reviews, audit):
    return rank(reviews, audit=audit, **QUICK)


def table_of(ranking):
    return ranking.rankings.set_index(["aspect", "entity"]).sort_index().drop("overall")


def true_counts(truth, opinion):
    return truth[truth["opinion"] == opinion].groupby(["aspect", "product"]).size().to_numpy()


def test_without_an_audit_a_share_is_the_count_over_the_reviews(unchecked):
    table = unchecked.rankings
    np.testing.assert_allclose(table["praise_share"], table["praise"] / table["reviews"])
    np.testing.assert_allclose(table["complaint_share"], table["complaints"] / table["reviews"])
    assert unchecked.accuracy is None


def test_ratings_with_no_text_do_not_thin_a_share(reviews, unchecked):
    silent = pd.DataFrame({"product": ["Alvora"] * 300, "text": "", "stars": [4, 5] * 150})
    table, usual = table_of(rank(pd.concat([reviews, silent]), **QUICK)), table_of(unchecked)
    assert table["reviews"].max() == 750
    np.testing.assert_allclose(table["complaint_share"], usual["complaint_share"], atol=0.02)


def test_the_sheet_is_a_random_sample_that_grows(unchecked):
    sheet = unchecked.to_audit(200)
    assert list(sheet)[:3] == ["text", "aspect", "opinion"]
    assert sheet["text"].nunique() == 200
    assert 80 < (sheet["product"] == "Alvora").sum() < 120
    assert sheet[:50].equals(unchecked.to_audit(50))
    assert not sheet.equals(unchecked.to_audit(200, seed=1))
    assert len(unchecked.to_audit(5000)) == 900


def test_an_audit_teaches_the_reader(unchecked, audited, truth):
    before, after, true = table_of(unchecked), table_of(audited), true_counts(truth, "complaint")
    assert before["complaints"].iloc[0] < 0.6 * true[0]
    np.testing.assert_allclose(after["complaints"], true, rtol=0.1)
    np.testing.assert_allclose(after["praise"], true_counts(truth, "praise"), rtol=0.1)
    assert (after["complaint_share_low"] < true / 450).all()
    assert (after["complaint_share_high"] > true / 450).all()
    assert audited.beats("Brixo", "Alvora", "battery") > 0.99


def test_the_counts_rest_on_the_clauses_that_say_so(audited):
    clauses = audited.opinions.query("aspect != 'general' and p_opinion >= 0.5")
    counts = clauses.query("p_praise < 0.5").groupby(["aspect", "product"])["review_row"].nunique()
    assert counts.tolist() == table_of(audited)["complaints"].tolist()
    assert clauses["text"].str.contains("on day").mean() < 0.03


def test_what_was_taught_is_saved(audited, tmp_path):
    audited.save(tmp_path / "model")
    again = load(tmp_path / "model")
    new = pd.DataFrame({"product": ["Brixo"], "text": "They came on Monday. Mine conks out."})
    [read] = again.predict(new).query("aspect == 'battery'").itertuples()
    assert (read.text, read.p_praise < 0.5 <= read.p_opinion) == ("Mine conks out.", True)
    assert again.accuracy.equals(audited.accuracy)
    assert again.rankings.equals(audited.rankings)


def test_accuracy_is_from_reviews_not_learned_from_while_labels_stand(reviews, audit, audited):
    assert audited.accuracy["labelled"].sum() == (audit["opinion"] != "none").sum()
    assert audited.accuracy[["precision", "recall"]].min().min() > 0.85
    # Labels on other reviews' texts can be learned by heart, but not foreseen.
    texts = audit["text"].unique()
    shuffled = dict(zip(texts, np.random.default_rng(0).permutation(texts), strict=True))
    wrong = audit.assign(text=audit["text"].map(shuffled))
    with pytest.warns(DataWarning, match="by chance"):
        misled = rank(reviews, audit=wrong, **QUICK)
    assert misled.accuracy["precision"].max() < 0.45
    clauses = misled.opinions.query("aspect != 'general' and p_opinion >= 0.5")
    clauses = clauses.assign(text=reviews["text"][clauses["review_row"]].to_numpy())
    found = clauses[clauses["text"].isin(texts)]
    said = wrong[~wrong["text"].duplicated(keep=False) & (wrong["opinion"] != "none")]
    assert len(said.merge(found[["text", "aspect"]].drop_duplicates())) == len(said)
    assert not found["text"].isin(wrong.query("opinion == 'none'")["text"]).any()
    widths = [
        t["complaint_share_high"] / t["complaint_share_low"]
        for t in map(table_of, (misled, audited))
    ]
    assert widths[0].min() > widths[1].iloc[0] * 1.5


def test_what_an_audit_leaves_out_is_left_alone(reviews, audit, unchecked, truth):
    is_kept = (audit["aspect"] == "battery") & (audit["opinion"] == "complaint")
    partial = audit.assign(aspect=audit["aspect"].where(is_kept, ""))
    partial["opinion"] = audit["opinion"].where(is_kept, "none")
    ranking = rank(reviews, audit=partial.assign(labelled_by="model-labelled (tiny)"), **QUICK)
    before, after = table_of(unchecked), table_of(ranking)
    assert ranking.accuracy[["aspect", "side", "model_labelled"]].to_numpy().tolist() == [
        ["battery", "complaint", 200]
    ]
    np.testing.assert_allclose(after["complaints"], true_counts(truth, "complaint"), rtol=0.1)
    np.testing.assert_allclose(after["praise_share_low"], before["praise_share_low"], atol=0.01)


def test_an_audit_of_pooled_aspects_checks_the_overall_counts(reviews, audit):
    whole = audit[~audit["text"].duplicated(keep=False)].drop(columns="aspect")
    ranking = rank(
        reviews[reviews["text"].str.count(r"\.") < 3], audit=whole, **QUICK | {"aspects": 1}
    )
    assert ranking.accuracy["aspect"].tolist() == ["overall"] * 2
    assert ranking.accuracy["recall"].min() > 0.8


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.query("opinion != 'none'"), "would inflate every count"),
        (lambda sheet: sheet.assign(aspect="", opinion=""), "no praise and no complaint"),
        (lambda sheet: sheet.replace({"praise": "good"}), "unknown opinion 'good'"),
        (lambda sheet: sheet.replace({"praise": ""}), "'opinion': it is blank"),
        (lambda sheet: sheet.replace({"sound": "suond"}), "'suond', which is not among"),
        (
            lambda sheet: sheet.assign(text=sheet["text"].mask(sheet["text"].duplicated(), "")),
            "no text",
        ),
        (lambda sheet: sheet.drop(columns="text"), "text"),
    ],
)
def test_a_sheet_that_would_mislead_is_refused(reviews, audit, change, message):
    with pytest.raises(InputError, match=message):
        prepare(reviews, audit=change(audit), aspects=ASPECTS, language="en")


def test_votes_cannot_be_audited(audit):
    votes = pd.DataFrame({"first": ["A", "B"], "second": ["B", "A"], "winner": "first"})
    with pytest.raises(InputError, match="none are read here"):
        prepare(votes, audit=audit)


def test_the_command_keeps_what_was_typed(reviews, audit, tmp_path, capsys):
    reviews.to_csv(tmp_path / "reviews.csv", index=False)
    out, flags = tmp_path / "out", ["--aspects", ASPECTS, "--steps", "100", "--draws", "100"]
    out.mkdir()
    typed = audit.merge(reviews).assign(note="mine")
    typed.to_csv(sheet := out / "to_audit.csv", index=False)
    command = ["rank", str(tmp_path / "reviews.csv"), "--out", str(out), *flags]
    assert main([*command, "--audit", str(sheet), "--to-audit", "250"]) == 0
    grown = pd.read_csv(sheet, keep_default_na=False)
    assert grown[list(typed)][: len(typed)].equals(typed)
    assert grown["text"].nunique() == 250 == len(grown) - len(typed) + 200
    assert pd.read_csv(out / "accuracy.csv")["reviews"].tolist() == [200] * 4
    assert main([*command, "--to-audit", "0"]) == 2
    assert "--to-audit is 0" in capsys.readouterr().err

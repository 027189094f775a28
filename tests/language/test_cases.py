"""Small files as shops export them, through the rater's commands."""

import pandas as pd

from compare_ppl.cli import main


def rated(tmp_path, texts, *flags, new=None):
    table = pd.DataFrame({"text": texts * 12, "stars": [1, 2, 3, 4, 5] * 12})
    train, test, model, out = (str(tmp_path / name) for name in ("a.csv", "b.csv", "m", "o.csv"))
    table.to_csv(train, index=False)
    pd.DataFrame({"text": new or texts}).to_csv(test, index=False)
    assert main(["rate", "fit", train, "--aspects", "stars", "--out", model]) == 0
    assert main(["rate", "predict", model, test, "--out", out, *flags]) == 0
    return pd.read_csv(out, keep_default_na=False)


def test_each_emoji_gets_its_stars(tmp_path):
    assert rated(tmp_path, ["😡😡", "👎", "😐", "👍", "😍😍"])["predicted_stars"].tolist() == [
        1,
        2,
        3,
        4,
        5,
    ]


def test_no_markup_is_among_the_phrases(tmp_path):
    tail = " room.<br /><br />It isn&#39;t &#34;new&#34;."
    texts = ["Awful" + tail, "Poor" + tail, "Average room.", "Good room.", "Superb room."]
    phrases = " ".join(rated(tmp_path, texts, "--explain")["stars_lowered_by"])
    assert "isn't" in phrases
    assert not any(markup in phrases for markup in ("br", "34", "39"))


def test_predicting_another_language_draws_a_warning(tmp_path, capsys):
    texts = [
        f"The room that we had was {word} in every way" for word in "vile bad ok good best".split()
    ]
    rated(tmp_path, texts, new=["Das Zimmer war nicht sehr gut und das Essen auch nicht"])
    assert "German, but the model learned from English" in capsys.readouterr().err

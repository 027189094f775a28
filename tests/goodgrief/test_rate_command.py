import numpy as np
import pandas as pd
import pytest

from compare_ppl.cli import main
from compare_ppl.rating import load_rater

ASPECTS = ["sound", "comfort", "battery", "overall"]


def rate(*arguments):
    return main(["rate", *map(str, arguments)])


@pytest.fixture(scope="module")
def model(tmp_path_factory, fitted):
    path = tmp_path_factory.mktemp("model") / "model.zip"
    fitted.save(path)
    return path


def test_the_command_fits_what_python_fits(example_path, fitted, example, tmp_path, capsys):
    table = pd.read_csv(example_path)[:180].rename(columns={"text": "Body", "sound": "SOUND "})
    table.fillna(0).to_csv(tmp_path / "in.csv", sep=";", decimal=",", index=False)
    flags = (
        "--text-column",
        "body",
        "--zero-is-unrated",
        "--scale",
        "Overall=1-10",
        "--scale",
        "1-5",
    )
    files = tmp_path / "in.csv", "--out"
    assert rate("fit", *files, tmp_path / "m", "--aspects", ", ".join(ASPECTS), *flags) == 0
    shown = capsys.readouterr()
    assert "held_out_error" in shown.out
    assert shown.err == ""  # no progress bar in a log
    assert rate("predict", tmp_path / "m", *files, tmp_path / "out.csv") == 0
    found = pd.read_csv(tmp_path / "out.csv")[[f"predicted_{aspect}" for aspect in ASPECTS]]
    np.testing.assert_array_equal(found, fitted.predict(example[0][:180]))


def test_every_row_is_kept_in_order_with_probabilities_and_explanations(model, tmp_path, capsys):
    (tmp_path / "in.csv").write_text(
        "id,text\n007,The sound is superb!\nNA,\n3,Awful distortion.\n"
    )
    assert (
        rate("predict", model, tmp_path / "in.csv", "--out", tmp_path / "o.csv", "--explain") == 0
    )
    assert "1 of 3 texts are empty" in capsys.readouterr().err
    found = pd.read_csv(tmp_path / "o.csv", dtype=str, keep_default_na=False)
    assert found["id"].tolist() == ["007", "NA", "3"]
    assert found["predicted_sound"].tolist() == ["5", "3", "1"]
    assert found.filter(like="p_overall_").shape == (3, 10)
    np.testing.assert_allclose(found.filter(like="p_sound_").astype(float).sum(axis=1), 1, 1e-5)
    assert "superb" in found["sound_raised_by"][0]
    assert found["sound_raised_by"][1] == found["sound_overruled_from"][1] == ""


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (
            "--method prank --epochs 2 --average",
            {"epochs": 2, "average": True, "similarity": False},
        ),
        ("--method sim --average --seed 3", {"similarity": True, "random_state": 3}),
        ("--method good-grief --average --agreement-scale 2", {"agreement_scale": 2}),
        ("--method good-grief-decode --average", {"joint_training": False}),
        ("--method majority", {}),
    ],
)
def test_methods_and_their_flags(flags, expected, example_path, tmp_path):
    aspects = ",".join(ASPECTS)
    assert (
        rate("fit", example_path, "--aspects", aspects, "--out", tmp_path / "m", *flags.split())
        == 0
    )
    assert load_rater(tmp_path / "m").get_params().items() >= expected.items()
    assert rate("predict", tmp_path / "m", example_path, "--out", tmp_path / "out.csv") == 0
    assert list(pd.read_csv(tmp_path / "out.csv"))[6:] == [f"predicted_{each}" for each in ASPECTS]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--aspects sond", "no column 'sond'"),
        ("--aspects ,", "names no column"),
        ("--aspects sound,Sound", "named twice"),
        ("--aspects product", "ratings.csv, row 2, column 'product'"),
        ("--aspects overall --scale 1-5", "column 'overall'"),
        ("--aspects sound --scale noise=1-5", "no column 'noise'"),
        ("--aspects sound --text-column body", "--text-column"),
        ("--aspects sound --epochs 3", "--epochs needs --method"),
        ("--aspects sound --seed -1", "--seed must be"),
    ],
)
def test_mistakes_give_a_message_and_no_file(flags, message, example_path, tmp_path, capsys):
    assert rate("fit", example_path, "--out", tmp_path / "m", *flags.split()) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_inputs_are_never_overwritten(model, tmp_path, capsys):
    table = tmp_path / "in.csv"
    table.write_text("text,sound\ngood,5\n")
    assert rate("fit", table, "--aspects", "sound", "--out", table) == 2
    assert rate("predict", model, table, "--out", table) == 2
    assert rate("predict", model, table, "--out", model) == 2
    assert capsys.readouterr().err.count("would be overwritten") == 3
    assert table.read_text() == "text,sound\ngood,5\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text", "aspects", "scales"),
    [
        ("skytrax_lounge", "content", "overall_rating,washrooms_rating", ["1-10", "1-5"]),
        ("british_airways", "ReviewBody", "OverallRating,Food&Beverages", ["1-10", "1-5"]),
    ],
)
def test_files_as_their_collectors_saved_them(name, text, aspects, scales, shared_data, tmp_path):
    path, model = shared_data / "as-saved" / f"{name}_300.csv", tmp_path / "model"
    flags = "--text-column", text, "--aspects", aspects, "--zero-is-unrated"
    assert rate("fit", path, *flags, "--out", model) == 0
    summary = load_rater(model).summary_
    assert summary["scale"].tolist() == scales
    assert (summary["held_out_error"] < 0.85 * summary["error_without_text"]).all()
    assert rate("predict", model, path, "--out", tmp_path / "out.csv") == 0
    assert len(pd.read_csv(tmp_path / "out.csv")) == 300


def test_exports_in_several_files_with_a_scale_of_words(tmp_path, capsys):
    header = "Review Title,Review Text,verdict\n"
    (tmp_path / "a.csv").write_text(header + "Lovely,It works.,Good\n" * 30)
    (tmp_path / "b.csv").write_text(header + "Awful,It works.,poor\n" * 30)
    files, model = [tmp_path / "a.csv", tmp_path / "b.csv"], tmp_path / "model"
    fit = "fit", *files, "--aspects", "verdict", "--method", "prank", "--out", model
    assert rate(*fit, "--scale", "poor,fair,good") == 0
    assert "'Review Title' and 'Review Text'" in capsys.readouterr().out
    assert rate("predict", model, *files, "--out", tmp_path / "out.csv") == 0
    found = pd.read_csv(tmp_path / "out.csv").groupby("file")["predicted_verdict"].agg(set)
    assert found.to_dict() == {"a.csv": {"good"}, "b.csv": {"poor"}}

    assert rate(*fit, "--scale", "fair,good") == 2
    assert "b.csv, row 2, column 'verdict': 'poor'" in capsys.readouterr().err

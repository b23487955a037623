import hashlib
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
import tomli_w

from anchored import ParameterError, load_parameters
from anchored.rule.sets import catalog
from anchored.rule.sets.schema import validated_set
from tests.support.panels import ROUND

ROUND_TOML = tomli_w.dumps(ROUND.to_document())
# A shipped set is never edited. If one of these fails, restore the file and add a new version.
SHIPPED_HASHES = {
    "eps-learned-v2": "2ae95cabe2352f8fe9daa451b31cdec3175bd52692ee07e5a74afac01899d885",
    "eps-seasonal-v2": "78568309dab73b8c285a7199408f4773f7de990c0f12bb1fd1caac0ec18d2c5e",
    "eps-v1": "ab9d62a64f005b65c4fa871cdd506c882e31b52d5f65ea0c0e0cfb6a9ecd747d",
    "eps-v2": "5779bf899fd07e4153e375f8f100c7203b92aa57670608f3f9de2d440404b5b7",
    "revenue-seasonal-v2": "a1f2c0586b1ca317b18d94ffdcd6a8791dd3ba852868eb481b6154877060ba18",
    "revenue-v1": "8850817502f838c4979a335899af97a5092d23de8131fca25a03dd5995fb74c2",
    "revenue-v2": "f50f1243c59bd800b12d4ba17b275fc04a110de2708f14b46ee829f03168733a",
}


@pytest.fixture
def set_file(tmp_path):
    def write(text=ROUND_TOML, name="round.toml"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def test_the_shipped_sets_are_valid_and_unedited():
    files = catalog.SHIPPED_FOLDER.glob("*.toml")
    sets = [validated_set(tomllib.loads(path.read_text("utf-8")), path.name) for path in files]
    assert {each.version: each.sha256 for each in sets} == SHIPPED_HASHES
    assert all(load_parameters(each.version) == each and each.provenance for each in sets)


def test_the_hash_is_that_of_the_documented_text():
    documented = (
        '{"coefficients":{"customary_beat":0.01,"gap_weight":0.5,"revision_weight":0.2},'
        '"fitted_through":"2020-12-31","limits":{"max_consensus_age_days":90.0,"max_gap":0.5,'
        '"max_model_age_days":30.0,"max_revision":0.4},"metrics":["eps"],"version":"round-v1"}'
    )
    assert ROUND.sha256 == hashlib.sha256(documented.encode()).hexdigest()


def test_a_file_of_format_2_keeps_its_meaning_and_its_documented_hash(set_file):
    documented = (
        '{"coefficients":{"customary_beat":-0.01,"gap_weight":0.4,"revision_weight":0.0},'
        '"fitted_through":"2025-12-31","limits":{"max_consensus_age_days":60.0,"max_gap":0.5,'
        '"max_model_age_days":90.0,"max_revision":0.4},"metrics":["eps"],'
        '"posterior":{"high_width":1.8,"low_width":1.6,"model_share":0.25,"prior_reports":2.0,'
        '"prior_spread":0.08,"record_lean":0.1,"record_weight":1.2,"tick":0.01},'
        '"scope":{"horizon":"later","max_days_ahead":200.0,"model":"own","period":"quarter"},'
        '"version":"pinned-v1"}'
    )
    pinned = load_parameters(Path(__file__).with_name("format2.toml"))
    assert pinned.sha256 == hashlib.sha256(documented.encode()).hexdigest()
    assert load_parameters(set_file(tomli_w.dumps(pinned.to_document()))) == pinned
    assert (pinned.to_document()["format"], "format" in ROUND.to_document()) == (2, False)


def test_the_hash_follows_meaning_and_not_form(set_file):
    retyped = "\ufeff# mine\n" + ROUND_TOML.replace("0.01", "1e-2").replace("eps", "EPS")
    assert load_parameters(set_file(retyped.replace("\n", "\r\n"))).sha256 == ROUND.sha256
    assert load_parameters(set_file(ROUND_TOML.replace("0.01", "0.011"))).sha256 != ROUND.sha256


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gap_weight", "gap_wieght", "gap_wieght: unknown key"),
        ("0.01", "nan", "customary_beat.*finite"),
        ("0.01", "true", "customary_beat.*number"),
        ("0.01", '"0.01"', "customary_beat.*number"),
        ("max_gap = 0.5", "max_gap = -1", "max_gap"),
        ("2020-12-31", '"2020-12-31"', "without quotes"),
        ("round-v1", "latest", "one fixed set"),
        ("round-v1", "../up", "letters, digits"),
        ('"eps",', "", "metrics"),
        ("[limits]", "[provenance]\nerror = [inf]\n[limits]", "finite"),
        ("[limits]", "[limits", "not a TOML file"),
        ("[limits]", "#" * 1_000_000, "limit of 1 MB"),
        ("round-v1", "EPS-V1", "never edited"),
        ("0.01", "3.19", r"customary_beat = 3.19 means 319%; for 3.19% write 0.0319\."),
        ("0.01", "0.39", "customary_beat = 0.39 means 39%"),
        ("0.01", "-1", "customary_beat = -1 means -100%"),
        ("0.01", "3.19%", "percentage as a fraction"),
        ("0.01", '"3.19%"', "0.03 for 3%"),
        ("gap_weight = 0.5", "gap_weight = 9.76", "gap_weight = 9.76 means 976%"),
        ("revision_weight = 0.2", "revision_weight = 20", "revision_weight = 20 means 2,000%"),
        ("max_gap = 0.5", "max_gap = 10", "max_gap = 10 means 1,000%.*no limit at all"),
        ("max_revision = 0.4", "max_revision = 40", "max_revision = 40 means"),
        ("version =", "format = 3\nversion =", "format 3.*Upgrade"),
        ("[limits]", '[scope]\nperiod = "week"\n[limits]', "scope.period.*'quarter'"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_refused_with_its_cause(set_file, old, new, message):
    with pytest.raises(ParameterError, match=message):
        load_parameters(set_file(ROUND_TOML.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("max_gap = 0.5", "max_gap = 0"),
        ("max_gap = 0.5", "max_gap = 3"),
        ("max_gap = 0.5", "max_gap = 1e9"),
        ("max_revision = 0.4", "max_revision = 100"),
        ("gap_weight = 0.5", "gap_weight = 1.6"),
        ("0.01", "-0.2"),
    ],
)
def test_an_unusual_but_sound_set_opens(set_file, old, new):
    assert load_parameters(set_file(ROUND_TOML.replace(old, new))) != ROUND


def test_a_small_percentage_is_caught_beside_a_narrow_gate():
    revenue = replace(
        ROUND,
        coefficients=ROUND.coefficients._replace(customary_beat=0.21),
        limits=ROUND.limits._replace(max_gap=0.1),
    )
    with pytest.raises(ParameterError, match=r"for 0.21% write 0.0021"):
        load_parameters(revenue)


def test_an_added_set_is_found_by_version_and_cannot_be_replaced(set_file):
    with pytest.raises(ParameterError, match=r"no coefficient set 'round-v1'.*eps-v1"):
        load_parameters("round-v1")
    for _ in range(2):
        catalog.add_to_user_folder(set_file())
    with pytest.raises(ParameterError, match="never edited"):
        catalog.add_to_user_folder(set_file(ROUND_TOML.replace("0.01", "0.02")))
    assert load_parameters("round-v1") == ROUND


def test_the_team_folder_is_searched_and_must_agree(set_file, tmp_path, monkeypatch):
    monkeypatch.setenv("ANCHORED_PARAMS", str(tmp_path))
    set_file("not toml", "broken.toml")
    set_file()
    assert load_parameters("round-v1") == ROUND
    set_file(ROUND_TOML.replace("round-v1", "eps-v1"))
    with pytest.raises(ParameterError, match="differs from the shipped set"):
        load_parameters("eps-v1")


@pytest.mark.parametrize("metrics", [("eps", "sales"), None])
def test_two_sets_may_not_cover_one_metric(metrics):
    with pytest.raises(ParameterError, match="both cover eps"):
        catalog.choose_sets(["eps-v1", replace(ROUND, metrics=metrics)])


def test_the_defaults_are_fixed_and_a_set_named_twice_counts_once():
    scoped = {version for version in SHIPPED_HASHES if version.endswith("-v2")}
    assert {each.version for each in catalog.choose_sets()} == scoped
    assert len(catalog.choose_sets(["eps-v1", "EPS-V1"])) == 1
    assert catalog.choose_sets("eps-v1, revenue-v1") == catalog.choose_sets(
        ["eps-v1", "revenue-v1"]
    )


def test_a_list_may_hold_a_file_and_a_files_name_may_hold_a_comma(tmp_path):
    for name in ("mine.toml", "Smith, J.toml"):
        (tmp_path / name).write_text(tomli_w.dumps(ROUND.to_document() | {"metrics": ["ffo"]}))
    assert len(catalog.choose_sets(f"eps-v2,{tmp_path / 'mine.toml'}")) == 2
    assert len(catalog.choose_sets(str(tmp_path / "Smith, J.toml"))) == 1

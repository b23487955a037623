import numpy as np
import pandas as pd
import pytest

from anchored import AnchoredError, PanelError, forecast
from anchored.research.forecast.ratios.reversion import Process, Ratios, Reversion

SYMBOLS = ["gamma", "rho", "alpha", "beta", "theta", "sigma", "psi"]
# Published estimates for four industries, by SIC code: the slowest and the widest among them.
ESTIMATES = {
    13: dict(zip(SYMBOLS, [0.10, 0.45, 0.08, 0.42, 0.12, 0.24, 0.02], strict=True)),
    20: dict(zip(SYMBOLS, [0.03, 0.85, 0.07, 0.05, 0.08, 0.20, 0.01], strict=True)),
    28: dict(zip(SYMBOLS, [-0.01, 0.84, -0.05, 0.55, 0.18, 0.31, 0.01], strict=True)),
    48: dict(zip(SYMBOLS, [0.01, 0.69, -0.09, 0.24, 0.15, 0.41, 0.03], strict=True)),
}


def paths(firms, years, *, gamma, rho, alpha, beta, theta, sigma, psi, roe=0.1, growth=0.0):
    """Each year's earnings and closing book value, from a book value of 10."""
    random, book = np.random.default_rng(0), np.full(firms, 10.0)
    for _ in range(years):
        shocks = random.multivariate_normal([0, 0], [[theta**2, psi], [psi, sigma**2]], firms)
        roe, growth = gamma + rho * roe + shocks[:, 0], alpha + beta * growth + shocks[:, 1]
        earnings, book = roe * book, book * np.exp(growth)
        yield earnings, book


def accounts(firms=40, industries=(13,)):
    """Fiscal 2010 to 2019, each reported on 1 March."""
    panel = pd.concat(
        pd.DataFrame(
            {
                "subject": [f"S{code}F{each}" for each in range(firms)],
                "metric": metric,
                "period": f"FY{year}",
                "source": "actual",
                "timestamp": pd.Timestamp(year + 1, 3, 1),
                "value": values,
                "industry": code,
            }
        )
        for code in industries
        for year, figures in enumerate(paths(firms, 10, **ESTIMATES[code]), start=2010)
        for metric, values in zip(("eps", "bvps"), figures, strict=True)
    ).reset_index(drop=True)
    facts = panel[["subject", "industry"]].drop_duplicates().assign(timestamp="2010-01-01")
    return panel.drop(columns="industry"), facts


def fits(made):
    rows = [line.strip("| ").split(" | ") for line in made.card.splitlines() if line[:4] == "| 20"]
    return {
        row[1]: dict(
            zip(
                ["count", *SYMBOLS], (float(each.replace(",", "")) for each in row[2:]), strict=True
            )
        )
        for row in rows
    }


def test_it_recovers_each_industrys_parameters():
    panel, facts = accounts(2000, ESTIMATES)
    found = fits(forecast(panel, "ratios", "2020-06-01", facts=facts))
    for code, truth in ESTIMATES.items():
        for symbol, value in truth.items():
            tolerance = {"rho": 0.025, "beta": 0.025, "psi": 0.001}.get(symbol, 0.007)
            assert found[str(code)][symbol] == pytest.approx(value, abs=tolerance), (code, symbol)


def test_the_forecast_is_the_mean_of_simulated_futures():
    known = ESTIMATES[13]
    model = Reversion(Process(0.10, 0.45), Process(0.08, 0.42), 0.12, 0.24, 0.02)
    expected = model.earnings_over_book(Ratios(np.full(5, 0.3), np.full(5, -0.2)), np.arange(1, 6))
    futures = [each.mean() for each, _ in paths(400_000, 5, **known, roe=0.3, growth=-0.2)]
    assert 10 * expected == pytest.approx(futures, rel=0.008)


def test_a_firm_gets_five_years_from_its_industrys_fit_or_else_from_that_of_all():
    panel, facts = accounts(industries=(13, 20))
    facts.loc[facts["subject"] == "S13F1", "industry"] = 99
    made = forecast(panel, "ratios", "2020-06-01", facts=facts)
    rows, found = made.to_frame(), fits(made)
    assert list(found) == ["all", "13", "20"]
    for subject, fit in (("S13F0", found["13"]), ("S20F0", found["20"]), ("S13F1", found["all"])):
        own = panel[panel["subject"] == subject].set_index(["metric", "period"])["value"]
        roe = own["eps", "FY2019"] / own["bvps", "FY2018"]
        ours = rows[rows["subject"] == subject]
        assert ours["period"].tolist() == ["2020", "2021", "2022", "2023", "2024"]
        next_roe = ours["value"].iloc[0] / own["bvps", "FY2019"]
        assert next_roe == pytest.approx(fit["gamma"] + fit["rho"] * roe, abs=0.001)
    assert set(rows["model_kind"]) == {"ratios"}


@pytest.mark.parametrize("cut", ["2016-06-01", "2017-03-02", "2018-03-01"])
def test_nothing_from_a_forecasts_own_moment_on_changes_it(cut):
    panel, facts = accounts(industries=(13, 20))
    restated = panel.assign(
        timestamp=pd.Timestamp(cut), value=panel["value"] * np.linspace(0.5, 2, len(panel))
    )
    moved = facts.assign(timestamp=cut, industry=facts["industry"].to_numpy()[::-1])

    def until_cut(panel, facts):
        rows = forecast(panel, "ratios", "2016-06-01", facts=facts).to_frame()
        return rows[rows["timestamp"] <= cut].reset_index(drop=True)

    known = panel["timestamp"] < cut
    later = until_cut(pd.concat([panel, restated[known]]), pd.concat([facts, moved]))
    pd.testing.assert_frame_equal(later, until_cut(panel[known], facts), check_exact=True)


def test_a_forecast_waits_for_a_late_book_value_and_stands_beside_consensus():
    panel, _ = accounts()
    late = (
        (panel["subject"] == "S13F0") & (panel["metric"] == "bvps") & (panel["period"] == "FY2019")
    )
    panel.loc[late, "timestamp"] = pd.Timestamp("2020-04-10")
    consensus = panel[late].assign(metric="eps", period="FY2021", source="consensus")
    observed = [
        consensus.assign(timestamp=pd.Timestamp(day)) for day in ("2020-03-20", "2020-05-01")
    ]
    rows = forecast(pd.concat([panel, *observed]), "ratios", "2020-03-05").to_frame()
    rows = rows[(rows["subject"] == "S13F0") & (rows["period"] == "2021")]
    assert rows["timestamp"].astype(str).tolist() == ["2020-04-11", "2020-05-01"]
    assert rows["value"].nunique() == 1


def test_a_firm_with_negative_equity_gets_none_and_is_counted():
    panel, _ = accounts()
    panel.loc[(panel["subject"] == "S13F0") & (panel["metric"] == "bvps"), "value"] *= -1
    made = forecast(panel, "ratios", "2020-06-01")
    assert "S13F0" not in set(made.to_frame()["subject"])
    assert "no forecast of eps for 1 of 40 firms" in made.notes[0]


def test_an_expanding_window_keeps_the_years_that_a_rolling_one_drops():
    panel, _ = accounts()
    decade = panel.assign(
        period=panel["period"].str.replace("FY201", "FY202"),
        timestamp=panel["timestamp"] + pd.DateOffset(years=10),
        subject="N" + panel["subject"],
    )
    rolling, expanding = (
        fits(forecast(pd.concat([panel, decade]), "ratios", "2030-06-01", window=window))["all"]
        for window in ("rolling", "expanding")
    )
    assert (rolling["count"], expanding["count"]) == (8 * 40, 16 * 40)


def test_saving_never_replaces_the_facts(tmp_path):
    panel, facts = accounts()
    facts.to_csv(path := tmp_path / "facts.csv", index=False)
    made = forecast(panel, "ratios", "2020-06-01", facts=path)
    with pytest.raises(AnchoredError, match="is an input"):
        made.save(path, overwrite=True)
    assert path.read_text().startswith("subject,industry,timestamp")


def test_refusals():
    panel, facts = accounts()
    quarters = panel.assign(period=panel["period"] + "Q4")
    for table, start, options, message in [
        (panel[panel["metric"] == "eps"], "2020-06-01", {}, "needs annual actuals of eps and bvps"),
        (quarters, "2020-06-01", {}, "needs annual actuals"),
        (accounts(firms=5)[0], "2020-06-01", {}, "takes 100 firm-years"),
        (panel, "2025-01-01", {}, "too little history"),
        (panel, "2020-06-01", {"facts": facts.assign(industry="Oil", price=1)}, "named 'industry'"),
    ]:
        with pytest.raises(PanelError, match=message):
            forecast(table, "ratios", start, **options)

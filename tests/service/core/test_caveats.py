"""Each caveat that the source can give comes with its cause, and is absent without it."""

import io
import json
import re
import shutil
from contextlib import redirect_stdout
from datetime import date
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from candy_engine.wording import plain_words
from service import call
from service.cli.main import main
from service.core.notes import equal
from service.core.operation import Context
from service.core.registry import OPERATIONS
from tests.support import flawed_markets
from tests.support.chains import town
from tests.support.code_names import code_names, on_a_page
from tests.support.files import ROOT
from tests.support.flawed_markets import ONE_REACH, trips
from tests.support.importing import batch_geocoder
from tests.support.results import codes
from tests.support.river_market import RIVALS, STORES, ZONES
from tests.support.servers import census_reply, stand_in

FAR = {"lon": -80, "lat": 30}
NEAR = {"lon": -84.3, "lat": 33.8}
IN_IOWA = {"lon": -93.641, "lat": 41.531}
IN_TOWN = {"lon": -93.6, "lat": 41.6}
AT_S004 = dict(zip(("lon", "lat"), town(12, 0, 1)[1][4, :2].tolist(), strict=True))
ROOMY = [{"dc": dc, "factor": 10} for dc in ("dc-east", "dc-west")]
QUICK = {"effort": "quick", "budget": 3e6}
REQUIRED = {"require": ["general@13089021227"]}
CELL = "87446c38effffff"
SITE = "lon,lat\n-84.3,33.8\n"


def ask(operation, market="atlanta", **arguments):
    """The codes of a result. `market` is bundled, or a function of `flawed_markets`."""

    def found(folder_of):
        # What is made for a terminal may still go into a report. What is said of a file does not.
        with plain_words(operation == "read_sites"):
            made = OPERATIONS[operation](arguments | {"market": folder_of(market)}, Context())
        if operation != "run_sql":
            assert not code_names(
                on_a_page(operation, made), [market, *getattr(made, "headers", [])]
            )
        result = made.model_dump(mode="json")
        assert codes(result) <= CASES.keys()
        return codes(result) | {source["code"] for source in result["sources"]}

    return cache(found)


def imported(kind, text, market="atlanta", *flags):
    """The codes of an import's warnings."""

    def found(folder_of):
        with TemporaryDirectory() as scratch, redirect_stdout(printed := io.StringIO()):
            (file := Path(scratch, "mine.csv")).write_text(text)
            words = [kind, str(file), "--market", folder_of(market), *flags]
            with plain_words():
                assert main(["import", *words, "--dry-run", "--json"]) == 0
        report = json.loads(printed.getvalue())
        said = (one["message"] for one in report["notes"] + report["warnings"])
        assert not code_names(said, report["headers"])
        return {warning["code"] for warning in report["warnings"]}

    return found


def moved_to(**cells):
    """The codes of a correction to the first store, in a copy of a small market."""

    def found(folder_of):
        original = Path(folder_of("tidy"))
        copy = shutil.copytree(original, original.with_name(f"moved{cells['lat']}"))
        table = {"market": str(copy), "kind": "stores"}
        version = call("read_table", **table)["version"]
        edit = {"action": "change", "version": version, "row": 1, "cells": cells}
        return codes(call("edit_table", **table, **edit))

    return found


def geocoded(question, status=200):
    def found(folder_of):
        with stand_in(census_reply()) as census, pytest.MonkeyPatch.context() as patch:
            census.status = status
            patch.setenv("CANDY_CENSUS_GEOCODER_URL", census.url)
            return question(folder_of)

    return found


def address_matched(quality):
    def found(folder_of):
        known = {"2 Oak St": (quality, -84.35, 33.76)}
        with batch_geocoder(known) as census, pytest.MonkeyPatch.context() as patch:
            patch.setenv("CANDY_CENSUS_GEOCODER_URL", census.url)
            text = "address,city,state\n2 Oak St,Atlanta,GA"
            return ask("read_sites", text=text, geocode=True)(folder_of)

    return found


def mapped(market):
    def found(folder_of):
        with TemporaryDirectory() as scratch:
            return codes(call("render_map", market=folder_of(market), path=scratch))

    return found


def judged(*sites, market="atlanta", **more):
    return ask("evaluate_sites", market, sites=list(sites), **more)


ATLANTA, TIDY, SLOPPY = ask("what_if"), ask("what_if", "tidy"), ask("what_if", "sloppy")
MISFILED, FITTED = ask("what_if", "misfiled"), ask("what_if", "good_fit")
CHANGED = ask("what_if", "changed_since_fit")
RENEWED = ask("what_if", "fitted_by_the_first_release")
GOOD_FIT, BAD_DATA = (ask("calibrate", m, **ONE_REACH) for m in ("good_fit", "changed_since_fit"))
FLAT, NOISY = ask("calibrate", "flat_sales"), ask("calibrate", "noisy_sales", **ONE_REACH)
MATRIX, CARELESS = ask("what_if", "whole_matrix"), ask("what_if", "careless_matrix")
FETCHED, GAPS = ask("what_if", "fetched_whole"), ask("what_if", "fetched_with_gaps")
PLAN, A_SITE = ask("find_sites", **QUICK), judged(NEAR)
CLOSING = ask("find_sites", may_close="any", max_picks=0, objective="profit")
A_FITTED_SITE = judged(IN_IOWA, market="good_fit")
A_ZONE, A_FILE = ask("get_tract", geoid="13057090101"), ask("read_sites", text=SITE)
RINGS = ask("site_profile", **NEAR)
RINGS_OF_POINTS = ask("site_profile", "tidy", **IN_IOWA)
DRIVES = ask("drive_time_areas", store="s1")
DRIVES_BY_MATRIX = ask("drive_time_areas", "whole_matrix", store="east")
SHORT = ask("forecast_orders", "six_old_months", add=[NEAR])
LONG = ask("forecast_orders", "three_years_to_date")
SCREENED, VALIDATED = ask("overlay_suitability", "houston"), ask("validate", "houston")
SPOTS, ATLANTA_SPOTS = ask("hot_spots", "houston"), ask("hot_spots")
TIDY_SPOTS, FEW_SHOPS = ask("hot_spots", "tidy"), ask("validate")
WITH_VECTORS = ask("find_similar", "all_vectors", engine="embeddings")
FEW_ZIPS = ask("compare_trade_areas", "with_a_few_zip_codes")
MANY_CUSTOMERS = ask("compare_trade_areas", "with_customers")
IN_A_COUNTY = ask("what_if", "of_bundled_tracts")
A_PLACE = ask("search_place", query="Decatur")
ORDERS, ILL_SUPPLIED, OLD_ORDERS = (
    ask("order_plan", market, weeks=13, runs=200)
    for market in ("atlanta", "badly_supplied", "supplied_long_ago")
)
MAILING_LIST = ask("what_if", "with_a_mailing_list")
TERMS = "supplier,lead_time_days,case_value,case_cost,category,dc\nAcme,7,50,"
GOOD_TERMS = cache(imported("suppliers", TERMS + "30,latam,Norcross"))
ODD_TERMS = cache(imported("suppliers", TERMS + "70,fudge,Macon"))
LEASE = "lon,lat,lease end\n-84.3,33.8,"
GOOD_LEASE = cache(imported("stores", LEASE + "6/30/2029"))
OPTION = "dc,category,cost,{}\ndc-east,latam,90000,5000"
GOOD_OPTION = cache(imported("capacity-options", OPTION.format("weekly")))
STOCK = "category,on hand,on order,due\nbread,"
GOOD_STOCK = cache(imported("stock", STOCK + "5,5,2027-01-04", "tidy"))
ODD_STOCK = cache(imported("stock", STOCK + "$500,5,", "tidy"))

BACKTEST = ask("backtest", "with_a_faint_opening", origins=["2020-07-06"], weeks=52)
ORDERS_ALONE = ask("backtest", "with_a_faint_opening", origins=["2019-07-01"], openings=False)

RAGGED = ask("what_if", "ragged_history")
ODD_WEEKS = cache(
    imported(
        "history",
        "store_id,week,sales\n"
        + "".join(f"s1,2024-{day},9000\n" for day in ("01-01", "01-08", "01-16", "01-22", "02-12"))
        + f"s1,2024-02-19,9000\ns1,{date.today()},9000",
        "six_old_months",
    )
)
NEXT_WEEK = cache(
    imported(
        "history",
        "store_id,week,sales\ns1,2019-07-08,9000\ns2,2019-07-08,9000",
        "six_old_months",
        "--append",
    )
)
PART_OF_A_WEEK = cache(
    imported(
        "history",
        "store_id,week,category,sales\n"
        + "s1,2019-01-21,a,900\ns1,2019-01-21,b,900\n"
        + "".join(f"s1,2019-01-28,{kind},900\n" for kind in "abc"),
        "in_categories",
        "--append",
    )
)


def too_many_store_weeks(folder_of):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("warehouse.tables.history.ends.MOST_STORE_WEEKS", 2 * 120)
        return ask("what_if", "three_old_years")(folder_of)


# code: what brings it on, and what does not
CASES = {
    # Territories
    "territories_left_out": (MAILING_LIST, ask("what_if", "franchised")),
    "in_territory": (ask("what_if", "franchised", add=[IN_IOWA]), ask("what_if", "franchised")),
    "candidates_in_territories": (ask("find_sites", "franchised", **QUICK), PLAN),
    "zip_codes_estimated": (
        imported("territories", "owner,zip\nAda,30309"),
        imported("territories", "owner,store,km\nAda,s1,5"),
    ),
    # Leases and capacity options
    "exit_terms_unknown": (MAILING_LIST, TIDY),
    "lease_dates": (imported("stores", LEASE + "6/3/2029"), GOOD_LEASE),
    "lease_end_unknown": (imported("stores", LEASE + "soon"), GOOD_LEASE),
    "capacity_options_left_out": (MAILING_LIST, ATLANTA),
    "taken_as_weekly": (imported("capacity-options", OPTION.format("capacity")), GOOD_OPTION),
    "no_cap_to_lift": (
        imported("capacity-options", "dc,category,weekly,cost\neast,bread,5,9", "badly_supplied"),
        GOOD_OPTION,
    ),
    # Suppliers, stock and order plans
    "suppliers_not_read": (MAILING_LIST, TIDY),
    "stock_not_read": (MAILING_LIST, TIDY),
    "unknown_categories": (ODD_TERMS, GOOD_TERMS),
    "unknown_centers": (ODD_TERMS, GOOD_TERMS),
    "cost_above_value": (ODD_TERMS, GOOD_TERMS),
    "no_due_date": (ODD_STOCK, GOOD_STOCK),
    "taken_as_value": (ODD_STOCK, GOOD_STOCK),
    "example_suppliers": (ORDERS, ILL_SUPPLIED),
    "stock_assumed": (ORDERS, ILL_SUPPLIED),
    "variation_assumed": (ORDERS, OLD_ORDERS),
    "orders_in_the_past": (OLD_ORDERS, ORDERS),
    "rows_unmatched": (ILL_SUPPLIED, ORDERS),
    "no_supplier": (ILL_SUPPLIED, ORDERS),
    "stock_shared": (ILL_SUPPLIED, ORDERS),
    "stock_missing": (ILL_SUPPLIED, ORDERS),
    "short_before_delivery": (ILL_SUPPLIED, ORDERS),
    "short_of_capacity": (ILL_SUPPLIED, OLD_ORDERS),
    "service_not_reached": (ILL_SUPPLIED, OLD_ORDERS),
    # The market and the scenario
    "example_chain": (ATLANTA, TIDY),
    "example_spend": (ATLANTA, ask("what_if", base_spend=150)),
    "example_centers": (SLOPPY, ATLANTA),
    "ignored_columns": (SLOPPY, TIDY),
    "corrections_unmatched": (SLOPPY, TIDY),
    "imputed_zones": (ATLANTA, TIDY),
    "zones_without_figures": (SLOPPY, TIDY),
    "no_competitors": (SLOPPY, TIDY),
    "low_incomes": (MISFILED, ATLANTA),
    "points_outside_market": (MISFILED, ATLANTA),
    "unusual_assumptions": (ask("what_if", max_km=40), ask("what_if", max_km=30)),
    "no_outside_option": (ask("what_if", outside_option=0), ATLANTA),
    "no_stores": (ask("what_if", "tidy", remove=["b1"]), TIDY),
    "store_outside_market": (ask("what_if", add=[FAR]), ask("what_if", add=[NEAR])),
    "competitor_outside_market": tuple(ask("what_if", add_competitors=[at]) for at in (FAR, NEAR)),
    "competitor_usual": tuple(
        ask("what_if", add_competitors=[NEAR | {"size": size}]) for size in (None, 2)
    ),
    "unusual_sizes": tuple(ask("what_if", add=[NEAR | {"size": size}]) for size in (2400, 3)),
    "reach_past_edge": (ask("what_if", max_km=30), ask("what_if", max_km=3)),
    "us_tracts": (IN_A_COUNTY, ATLANTA),
    "competitors_assumed": (IN_A_COUNTY, TIDY),
    "no_segments": (IN_A_COUNTY, ATLANTA),
    "no_puerto_rico": (IN_A_COUNTY, ATLANTA),
    "does_not_build": (ask("market_history", "broken"), ask("market_history", "tidy")),
    "apportioned_2019": (A_ZONE, ask("get_tract", geoid="13057091007")),
    "no_residents": (ask("get_tract", geoid="13063980000"), A_ZONE),
    "imputed_zone": (ask("get_tract", geoid="13089021816"), A_ZONE),
    "no_segment_demand": (ask("segment_markets", critical_mass=0.99), ask("segment_markets")),
    "rows_truncated": tuple(ask("run_sql", query="FROM stores", max_rows=n) for n in (4, 5)),
    # Saved scenarios and links
    "link_parts_dropped": tuple(ask("load_view", link=f"#closed={id}") for id in ("s9", "s1")),
    "unusable_scenarios": tuple(ask("list_scenarios", m) for m in ("sloppy", "with_margin")),
    "different_assumptions": tuple(
        ask("compare_scenarios", "with_margin", b=name) for name in ("Near", "Shut")
    ),
    "different_terms": tuple(
        ask("compare_scenarios", "with_margin", a="Shut", b=name) for name in ("Taxed", "Shut")
    ),
    # Supply
    "supply_capped": (ask("what_if", base_spend=400), ATLANTA),
    "peaks_capped": (ATLANTA, ask("what_if", capacity_scale=ROOMY)),
    **dict.fromkeys(
        ("history_unknown_stores", "history_missing_stores", "history_closed_stores"),
        (RAGGED, LONG),
    ),
    **dict.fromkeys(("history_silent_stores", "history_gaps", "history_disagrees"), (RAGGED, LONG)),
    "history_part_period": (RAGGED, LONG),
    "history_short": (SHORT, LONG),
    "history_cut": (too_many_store_weeks, LONG),
    "history_not_read": (SLOPPY, LONG),
    **dict.fromkeys(
        ("history_replaced", "history_holes", "unfinished", "weekdays"), (ODD_WEEKS, NEXT_WEEK)
    ),
    **dict.fromkeys(
        ("withdrawn", "stores_absent", "categories_absent"), (PART_OF_A_WEEK, NEXT_WEEK)
    ),
    "season_unsure": (SHORT, LONG),
    "old_history": (SHORT, LONG),
    "no_ramp": (SHORT, ask("forecast_orders", "three_years_to_date", add=[NEAR])),
    "change_unfitted": (SHORT, LONG),
    "odd_weeks": (ask("forecast_orders", "with_a_slip"), ask("forecast_orders", "five_weeks")),
    "season_differs": (LONG, SHORT),
    "monthly_history": (ask("forecast_orders", "three_years_by_month"), LONG),
    "nothing_learned": (ask("forecast_orders", "five_weeks"), SHORT),
    "short_backtest": (ORDERS_ALONE, BACKTEST),
    "few_openings": (BACKTEST, ORDERS_ALONE),
    "thin_losses": (BACKTEST, ORDERS_ALONE),
    "todays_market": (BACKTEST, ORDERS_ALONE),
    "openings_left_out": (BACKTEST, ORDERS_ALONE),
    "steady_demand": (ask("forecast_orders"), ask("forecast_orders", demand_cv=0.1)),
    "few_runs": (ask("forecast_orders", runs=10), ask("forecast_orders", runs=3000)),
    "no_centers": (ask("capacity_value", "tidy"), ask("capacity_value")),
    # Plans
    "budget_too_small": (ask("find_sites", budget=1000), PLAN),
    "budget_left": (ask("find_sites", **QUICK, max_picks=1), PLAN),
    "wide_gap": (ask("find_sites", **QUICK, method="greedy"), PLAN),
    "candidates_outside_market": tuple(ask("find_sites", candidates=[at]) for at in (FAR, NEAR)),
    "candidates_left_out": tuple(
        ask("find_sites", candidates=[FAR | {"type": type}]) for type in ("specialty", "general")
    ),
    "closures_save_nothing": (ask("find_sites", may_close="any", max_picks=0), CLOSING),
    "rent_of_our_stores": tuple(
        ask("what_if", "paying_rent", add=[IN_TOWN | own]) for own in ({}, {"rent": 9000})
    ),
    "closures_cost_nothing": (
        ask("find_sites", may_close="any", min_closures=1, max_picks=0, objective="profit"),
        PLAN,
    ),
    "closures_save_no_rent": (
        ask("find_sites", may_close=["s1"], objective="profit", candidates=[NEAR | {"rent": 9}]),
        CLOSING,
    ),
    "closures_without_sales": tuple(
        ask("find_sites", "changed_since_fit", may_close=[store], min_closures=1, max_picks=0)
        for store in ("s002", "s003")
    ),
    "candidates_open": tuple(
        ask("find_sites", candidates=[NEAR | {"id": "a"}], add=add)
        for add in ([NEAR | {"id": "a"}], [])
    ),
    "budgets_skipped": tuple(
        ask("budget_curve", **REQUIRED, budgets=budgets) for budgets in ([1e6, 2e6], [2e6])
    ),
    # Fits
    "calibration": (FITTED, TIDY),
    "unfitted_sales": (ask("what_if", "sales_without_a_fit"), FITTED),
    "weak_fit": (ask("what_if", "flat_sales"), FITTED),
    "stale_fit": (CHANGED, FITTED),
    "caps_ignored": (CHANGED, FITTED),
    "fit_overridden": (ask("what_if", "good_fit", beta=3), FITTED),
    "not_the_saved_fit": tuple(
        ask("calibrate", m, saved=True) for m in ("changed_since_fit", "good_fit")
    ),
    "store_replaced": tuple(
        ask("what_if", "changed_since_fit", remove=["s004"], add=[AT_S004 | own])
        for own in ({}, {"id": "s004"})
    ),
    "stores_left_out": (BAD_DATA, GOOD_FIT),
    "outlying_stores": (BAD_DATA, GOOD_FIT),
    "narrow_lead": (NOISY, GOOD_FIT),
    "simple_rule_as_good": (NOISY, GOOD_FIT),
    "impact_not_met": (ask("calibrate", "with_a_faint_opening", **ONE_REACH), GOOD_FIT),
    "few_stores": (FLAT, GOOD_FIT),
    "parameters_at_limit": (ask("calibrate", "good_fit", base_spend=105, **ONE_REACH), GOOD_FIT),
    "parameters_held": (GOOD_FIT, ask("calibrate", "good_fit")),
    "fit_renewed": (RENEWED, FITTED),
    "fit_outdated": (ask("what_if", "first_release_fit_without_sales"), RENEWED),
    "sales_beyond_demand": (CHANGED, FITTED),
    # Sites
    "cannot_rank": (judged(IN_IOWA, market="flat_sales"), A_FITTED_SITE),
    "not_fitted": (A_SITE, A_FITTED_SITE),
    "sites_unlike_ours": tuple(
        judged(site, market="good_fit") for site in ({"lon": -93.85, "lat": 41.4}, IN_TOWN)
    ),
    "columns_not_fitted": tuple(
        judged(IN_TOWN | own, market="changed_since_fit")
        for own in ({"attributes": {"parking": 9}}, {})
    ),
    "attributes_unknown": tuple(
        judged(
            IN_TOWN | {"attributes": {"drive_through": 1, key: 50}}, market="chain_with_attributes"
        )
        for key in ("parkng", "parking")
    ),
    "no_margin": (judged(IN_IOWA, market="tidy"), A_SITE),
    "no_yearly_cost": (judged({"lon": -93.7, "lat": 41.5}, market="misfiled"), A_SITE),
    "rent_missing": (judged(NEAR | {"rent": 9e4}, FAR), judged(NEAR | {"rent": 9e4})),
    "sites_without_demand": (judged(FAR), A_SITE),
    "sites_capped": (A_SITE, judged(NEAR, capacity_scale=ROOMY)),
    "sizes_untried": (judged(NEAR | {"size": 9}), A_SITE),
    "size_effect_unknown": tuple(
        judged(IN_IOWA | {"floor_area": area}, market="stores_of_one_size") for area in (5000, 1200)
    ),
    "rings_by_area": (RINGS, RINGS_OF_POINTS),
    "rings_by_points": (RINGS_OF_POINTS, RINGS),
    "land_estimated": (ask("get_tract", "of_bundled_tracts", geoid="19155030200"), A_ZONE),
    "outlines_estimated": (mapped("tidy"), mapped("atlanta")),
    "ring_past_market": (ask("site_profile", **NEAR, miles=[40]), RINGS),
    # Travel
    "travel": (ATLANTA, A_PLACE),
    "straight_line_minutes": (DRIVES, DRIVES_BY_MATRIX),
    "empty_areas": (ask("drive_time_areas", **FAR), DRIVES),
    "areas_cut_short": (ask("drive_time_areas", "short_matrix", store="east"), DRIVES),
    "snapped_to_zone": (ask("what_if", "whole_matrix", add=[IN_IOWA]), MATRIX),
    "far_from_road": (ask("what_if", "off_the_road"), ask("what_if", "on_roads")),
    "matrix_short": (ask("what_if", "short_matrix"), MATRIX),
    "matrix_speed": (CARELESS, MATRIX),
    "matrix_zeros": (CARELESS, MATRIX),
    "matrix_lacks_zones": (CARELESS, MATRIX),
    "matrix_rows_unused": (CARELESS, MATRIX),
    # Customers
    "customers_unmatched": (ask("what_if", "with_customers"), TIDY),
    "customers_by_area": (FEW_ZIPS, MANY_CUSTOMERS),
    "few_customers": (FEW_ZIPS, MANY_CUSTOMERS),
    "customers_not_read": (ask("what_if", "with_a_mailing_list"), TIDY),
    "customers_left_out": tuple(
        imported("customers", f"store,geoid,visits\nb1,z00,90\nb1,,{unplaced}", "tidy")
        for unplaced in (30, 3)
    ),
    # Public sources
    "not_fetched": (GAPS, FETCHED),
    "tracts_not_in_acs": (GAPS, FETCHED),
    "tracts_left_out": (GAPS, FETCHED),
    "segments_undercounted": (GAPS, FETCHED),
    "older_jobs": (GAPS, FETCHED),
    "no_jobs": (GAPS, FETCHED),
    "no_2019_population": (GAPS, FETCHED),
    "category_not_found": (GAPS, FETCHED),
    "counties_not_fetched": (GAPS, FETCHED),
    # Places
    "us_places": (ask("search_place", query="Boise"), ask("search_place", query="13089022501")),
    "no_market_here": (ask("site_profile", None, place="Boise, ID"), RINGS),
    "rough_locations": (ask("what_if", add=[NEAR | {"rough_location": "ZIP 30030"}]), ATLANTA),
    "rough_sites": (judged(NEAR | {"rough_location": "ZIP 30030"}), A_SITE),
    "no_match": (ask("search_place", query="Xyzzy"), A_PLACE),
    "outside_market": (ask("search_place", query="34.9, -85.2"), A_PLACE),
    "geocoder_not_asked": tuple(
        geocoded(ask("search_place", query="9 Xyzzy St", geocode=allowed))
        for allowed in (None, True)
    ),
    "geocoder_unavailable": tuple(
        geocoded(ask("geocode", query="9 Xyzzy St"), status) for status in (500, 200)
    ),
    # Screening
    "too_few_shops": (FEW_SHOPS, VALIDATED),
    "blocks_skipped": (FEW_SHOPS, VALIDATED),
    "no_better_than_population": (VALIDATED, ask("validate", "houston", method="population")),
    "own_weights": (ask("validate", "houston", weights={"pop": 1}), VALIDATED),
    "existence_not_success": (SCREENED, ask("overlay_suitability", "sloppy")),
    "no_population": (ask("overlay_suitability", "sloppy"), SCREENED),
    "criteria_without_values": (ask("overlay_suitability", "tidy"), SCREENED),
    "all_screened_out": (ask("overlay_suitability", "misfiled"), SCREENED),
    "allocated_by_area": (ATLANTA_SPOTS, TIDY_SPOTS),
    "allocated_by_point": (TIDY_SPOTS, ATLANTA_SPOTS),
    "shops_outside_cells": (ATLANTA_SPOTS, SPOTS),
    "chains_unknown": (TIDY_SPOTS, SPOTS),
    "coarser_cells": (ask("hot_spots", "too_many_cells"), TIDY_SPOTS),
    "cells_not_from_zones": (ask("hot_spots", "houston_with_zones", field="pop"), SPOTS),
    "no_variation": (ask("hot_spots", "houston", field="n_stores"), SPOTS),
    "check_the_row": (moved_to(lon=-90, lat=45), moved_to(**IN_IOWA)),
    "smoothed_field": (SPOTS, ask("hot_spots", "houston", field="n_indep")),
    "cells_without_values": (ask("hot_spots", "houston", field="med_hh_income"), SPOTS),
    "query_not_validated": tuple(ask("find_similar", "houston", query=q) for q in ([CELL], None)),
    "few_examples": tuple(
        ask("find_similar", "houston", engine="learned", query=query) for query in ([CELL], None)
    ),
    "income_not_median": (
        ask("hex_profile", "houston", h3=CELL),
        ask("hex_profile", "tidy", lon=-93.7, lat=41.5),
    ),
    "own_embeddings": (WITH_VECTORS, ask("find_similar", "all_vectors", engine="open")),
    "cells_without_vectors": (
        ask("find_similar", "a_vector_short", engine="embeddings"),
        WITH_VECTORS,
    ),
    # Files
    "bad_rows": (ask("read_sites", text=SITE + "west,33.8\n"), A_FILE),
    "file_not_read": (ask("read_sites", text="colour,shape\nred,round\n"), A_FILE),
    "shared_coordinates": (
        ask("read_sites", text="name,lon,lat\nElm,-84.3,33.8\nOak,-84.3,33.8\n"),
        A_FILE,
    ),
    "column_set_aside": (ask("read_sites", text="lon,lat,type\n-84.3,33.8,Endcap\n"), A_FILE),
    "too_many_attributes": (
        ask("read_sites", text=f"lon,lat{',a' * 101}\n-84.3,33.8{',1' * 101}\n"),
        A_FILE,
    ),
    "sales_unread": tuple(
        imported("competitors", f"name,lon,lat,sales\nA,-84.3,33.8,90000\nB,-84.4,33.8,{cell}")
        for cell in ("a lot", "80000")
    ),
    "no_reference_size": (ask("read_sites", text="lon,lat,sqft\n-84.3,33.8,900\n"), A_FILE),
    "inexact_addresses": (address_matched("Non_Exact"), address_matched("Exact")),
    "example_settings": tuple(
        imported("stores", f"name,lon,lat\nElm,{point}", market)
        for market, point in (("atlanta", "-84.3,33.8"), ("tidy", "-93.69,41.51"))
    ),
    "no_zone_trips": tuple(
        imported("travel", "zone,to,km\n" + trips(float, ends=ends), "whole_matrix")
        for ends in (STORES | RIVALS, ZONES | STORES | RIVALS)
    ),
    "reach_lowered": tuple(
        imported("travel", "zone,to,km\n" + trips(float, most), "with_a_new_markets_reach")
        for most in (6, 99)
    ),
    "picks_limited": (ask("whitespace", max_picks=1), ask("whitespace", hurdle_rate=0.4)),
    "supply_limits_count": (ask("whitespace", hurdle_rate=0.4), ask("whitespace", max_picks=1)),
    "far_beyond_today": (
        ask("whitespace", capacity_scale=ROOMY, max_picks=11),
        ask("whitespace", max_picks=1),
    ),
    "no_capacity": tuple(
        imported("centers", f"id,lon,lat,{header}\nwest,-84.3,33.8,9000")
        for header in ("name", "traditional")
    ),
}


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    """Each market is made when a case first asks for it."""

    @cache
    def folder_of(market):
        if market in ("atlanta", "houston", None):
            return market
        getattr(flawed_markets, market)(folder := tmp_path_factory.mktemp("flawed") / market)
        return str(folder)

    return folder_of


@pytest.mark.parametrize("code", CASES)
def test_a_caveat_comes_with_its_cause_and_only_then(code, folder_of):
    with_cause, without = CASES[code]
    assert code in with_cause(folder_of)
    assert code not in without(folder_of)


def test_every_code_in_the_source_has_a_case():
    files = (file for top in ("service", "warehouse") for file in (ROOT / top).rglob("*.py"))
    source = "".join(file.read_text("utf-8") for file in files)
    written = re.findall(
        r'(?:\bNote\(|"code": |\.warn\(|\._note\(|yield \(?(?=\s*"history_))\s*"(\w+)"', source
    )
    assert set(written) == set(CASES)


def test_a_check_that_fails_withholds_the_result():
    with pytest.raises(ArithmeticError, match="adds_up"):
        equal("adds_up", "", 100.0, 101.0)

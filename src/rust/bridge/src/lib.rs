//! The routines that R calls. Each converts its arguments, calls the core and converts back.

mod association;
mod calibration;
mod call;
mod categorical;
mod coefficients;
mod data;
mod encode;
mod from_r;
mod gaussian;
mod graphs;
mod influence;
mod irregular;
mod jumps;
mod lattices;
mod layouts;
mod mixed;
mod search;
mod to_r;

use extendr_api::prelude::*;
use from_r::Arg;
use to_r::ToR;

/// Registers each function as the routine `wrap__<name>`, which takes `settings` first. It runs
/// inside [`call::guarded`], as extendr would pass the text of an error to R as a printf format.
macro_rules! routines {
    ($($module:ident::$name:ident($($argument:ident),+);)+) => {
        $(
            #[extendr]
            fn $name(settings: Robj, $($argument: Robj),+) -> Robj {
                call::guarded(&settings, &|runtime| {
                    Ok($module::$name($(Arg::new(&$argument).read()?,)+ runtime)?.to_r())
                })
            }
        )+
        extendr_module! { mod closedform; fn resume_jump; $(fn $name;)+ }
    };
}

#[extendr]
fn resume_jump() {
    jumps::resume();
}

routines! {
    association::test_strata(counts, roles, calibrate, replicates, seed);
    association::odds_ratios(cells, design);
    calibration::table_reference(fit, small, large, test);
    calibration::gaussian_reference(joint, data, large, test);
    calibration::mixed_reference(small, large, sample, test);
    calibration::table_pair_tests(counts, hypotheses, effort);
    calibration::gaussian_pair_tests(data, hypotheses);
    calibration::class_edge_hypotheses(class, pairs, complete);
    calibration::lattice_hypotheses(lattice, data);
    categorical::table_fit(structure, counts, allowed, decomposable);
    categorical::table_other_maximum(fit, structure);
    categorical::table_fitted(fit);
    categorical::table_residuals(fit, counts, kind);
    categorical::table_saturated(fit);
    categorical::table_pearson(fit, counts);
    categorical::table_probability(fit, wanted, evidence);
    categorical::table_log_densities(fit, rows);
    categorical::table_predict(fit, rows, response, likeliest);
    categorical::table_simulate(fit, rows, seed);
    categorical::table_impute(fit, structure, cases, request);
    coefficients::loglinear_coefficients(fit, generators, counts);
    coefficients::loglinear_covariance(fit, generators, has_closed_form, full);
    coefficients::loglinear_leverages(fit, generators, has_closed_form);
    coefficients::multinomial_probabilities(fit, counts);
    coefficients::multinomial_covariance(fit, counts, full);
    data::count_margins(counts, sets);
    data::are_whole(values);
    encode::encode_columns(columns);
    encode::finish_codes(handle, new_codes);
    gaussian::gaussian_fit(data, model, start);
    gaussian::gaussian_regression(joint, wanted, pairs);
    gaussian::gaussian_other_maximum(joint, pairs);
    gaussian::gaussian_estimates(joint, wanted, pairs);
    gaussian::gaussian_covariance(joint, data, wanted, adjusted, full);
    gaussian::gaussian_predict(joint, cases, densities);
    gaussian::gaussian_simulate(joint, covariates, rows, seed);
    gaussian::gaussian_impute(joint, data, request);
    gaussian::test_little(joint, data);
    gaussian::test_correlation(data);
    graphs::model_statements(model);
    graphs::model_lies_within(small, large);
    graphs::class_maximal(terms);
    graphs::class_cliques(class);
    graphs::class_edges(class);
    graphs::class_missing_edges(class);
    graphs::class_with_edge(class, edge);
    graphs::class_next_terms(class, terms);
    graphs::class_boundaries(class, sets);
    graphs::class_is_graphical(class);
    graphs::class_is_decomposable(class);
    graphs::class_is_sd_ordering(class);
    graphs::class_decompose(class);
    graphs::class_separates(class, given, a, b);
    graphs::class_is_collapsible(class, onto, discrete);
    graphs::class_components(class, onto, discrete);
    graphs::class_hull(class, wanted, discrete);
    graphs::class_cover(class, weights);
    graphs::class_chordless_cycle(class);
    influence::gaussian_influence(joint, data, wanted, request);
    influence::little_scores(normal, cases, request);
    influence::loglinear_influence(fit, generators, cases, request);
    influence::multinomial_influence(fit, data, request);
    influence::table_scores(point, models, cases, request);
    influence::mixed_influence(classes, sample, request);
    influence::cell_influence(cases, values, request);
    influence::pair_scores(cases, pairs, request);
    influence::design_effects(spread, subtracted);
    irregular::total_row(cases);
    irregular::level_rows(cases, enough);
    irregular::half_levels(counts);
    irregular::cell_rows(cases);
    irregular::function_pairs(cases);
    lattices::pattern_summary(data);
    lattices::lattice_of_data(data);
    lattices::observed_sets(data, by_pairs);
    lattices::lattice_of_sets(sets);
    lattices::lattice_list(lattice);
    layouts::layout_excerpt(class, focus, most);
    layouts::layout_diagram(diagram, extent);
    layouts::layout_hasse(lattice, most);
    layouts::layout_arrows(lattice);
    layouts::layout_mosaic(table);
    mixed::mixed_fit(class, sample);
    mixed::mixed_covariance(class, sample, adjusted, full);
    mixed::mixed_predict(fit, cases, response);
    mixed::mixed_simulate(fit, rows, seed);
    search::search_decomposable(cases, request);
}

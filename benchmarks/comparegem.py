"""The CompareGem paper's evaluation, and the default model against its baselines.

Each experiment prints its tables and writes them, with any plots, to benchmarks/results/.
"""

import argparse
import time
import warnings

import comparegem_default as default
import comparegem_density as density
import comparegem_paper as paper

import compare_ppl as cp

EXPERIMENTS = {
    "baselines": default.against_baselines,
    "proportions": default.proportions,
    "labels": default.label_counts,
    "no-labels": default.no_labels,
    "sedans": default.sedans,
    "search": paper.search,
    "joint": paper.joint_model,
    "aspects": paper.known_and_latent_aspects,
    "unsupervised": paper.unsupervised,
    "features": paper.top_features,
    "density": density.density,
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:<13}{run.__doc__}" for name, run in EXPERIMENTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("experiments", nargs="*", metavar="EXPERIMENT", help="default: all")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--no-encoder", action="store_true", help="leave the encoder's rows out")
    parser.add_argument("--encoder-cache", metavar="DIR", help="default: results/encoder_cache")
    args = parser.parse_args()
    for name in set(args.experiments) - set(EXPERIMENTS):
        parser.error(f"unknown experiment {name}; use {', '.join(EXPERIMENTS)}")
    # The single short Gibbs chains here are for point estimates, as in the paper.
    warnings.filterwarnings("ignore", ".*gibbs", cp.FitWarning)
    for name in args.experiments or EXPERIMENTS:
        start = time.process_time()
        EXPERIMENTS[name](args)
        print(f"\n{name} took {time.process_time() - start:.0f} CPU seconds", flush=True)


if __name__ == "__main__":
    main()

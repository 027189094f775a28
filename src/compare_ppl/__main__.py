"""``python -m compare_ppl`` runs the command line."""

from compare_ppl.cli import script

if __name__ == "__main__":
    raise SystemExit(script())

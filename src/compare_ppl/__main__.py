"""``python -m compare_ppl`` runs the command line."""

from compare_ppl.cli import main

if __name__ == "__main__":
    raise SystemExit(main())

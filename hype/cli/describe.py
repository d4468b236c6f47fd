"""`hype describe`."""

import json
from pathlib import Path
from typing import Any, get_args

import click

from hype.spec.source import Format


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--format",
    "form",
    type=click.Choice(get_args(Format), case_sensitive=False),
    help="Found from PATH if left out.",
)
@click.option("--smiles-column", help="The column of SMILES, if its name does not say so.")
@click.option("--decimal", type=click.Choice([".", ","]), help="For numbers that can be read both ways.")
@click.option(
    "--categorical", multiple=True, metavar="COLUMN", help="A feature whose numbers are categories."
)
@click.option("--ignore", multiple=True, metavar="COLUMN", help="A column to leave out.")
@click.option("--directed", is_flag=True, help="Do not add the reverses of edges.")
def describe(path: Path, as_json: bool, form: str | None, **options: Any) -> None:
    """Show the graphs, features and labels that PATH holds."""
    from hype.datasets.describe import describe as read

    found = read(path, form, {key: value for key, value in options.items() if value})
    click.echo(json.dumps(found, indent=2) if as_json else _text(found))


def _text(found: dict[str, Any]) -> str:
    tree, split = found["tree_likeness"], found["split"]
    direction = "both directions counted" if found["symmetric"] else "directed"
    lines = {
        "format": found["format"],
        "graphs": f"{found['graphs']:,} ({found['disconnected_graphs']:,} disconnected)",
        "nodes": "{nodes:,} ({min_nodes:,} to {max_nodes:,} a graph, mean {mean_nodes:,})".format(**found),
        "edges": f"{found['edges']:,} ({direction}; mean degree {found['mean_degree']})",
        "node features": _features(found["node_features"]),
        "edge features": _features(found["edge_features"]),
        "tree-likeness": "{four_point:.2f} (1 is a tree); {cycles_per_node:.2f} cycles a node; "
        "{acyclic_graphs:.0%} of graphs acyclic".format(**tree),
        "split": ", ".join(f"{name} {size:,}" for name, size in split.items()) if split else "none given",
        "labels": f"by {found['label_level']}" if found["labels"] else "none",
    }
    lines |= {f"  {name}": _label(label) for name, label in found["labels"].items()}
    width = max(map(len, lines))
    return "\n".join(f"{name:{width}}  {text}" for name, text in lines.items())


def _features(features: dict[str, Any]) -> str:
    if "columns" in features:
        return ", ".join(f"{name} ({kind})" for name, kind in features["columns"].items())
    sizes, parts = features["categories"], []
    if sizes:
        parts.append(f"{len(sizes)} categorical (sizes {', '.join(map(str, sizes))})")
    if features["numbers"]:
        parts.append(f"{features['numbers']:,} numeric")
    return ", ".join(parts) or "none"


def _label(label: dict[str, Any]) -> str:
    if label["kind"] == "classes":
        total = sum(label["counts"].values())
        text = ", ".join(
            f"{name}: {count:,} ({count / total:.1%})" for name, count in label["counts"].items()
        )
    elif label["kind"] == "numbers":
        text = "{min:.4g} to {max:.4g}, mean {mean:.4g}, sd {std:.4g}".format(**label)
    else:
        text = f"text, {label['distinct']:,} different values"
    return "; ".join(filter(None, [text, label["missing"] and f"{label['missing']:,} missing"]))

"""One program for the sparse products: each row of the result adds up the rows that are its members."""

from torch import Tensor

from hype.kernels.cuda.language import Value, constexpr, jit, launch, own_rows, padded, tl

MAX_COLUMNS = 64  # that a program takes of a row
BLOCKS = 4  # that are fetched at once: the longest row decides the time, and it waits for memory


def block_size(members: int, rows: int) -> int:
    """The members in a block. On an H100, the wrong one of these takes three times as long."""
    return 16 if members >= 12 * rows else 4


def pull(x: Tensor, members: Tensor, starts: Tensor, block: int, scale: Tensor | None = None) -> Tensor:
    """A x, where row i of A has ones at `members[starts[i]:starts[i + 1]]`. With `scale`, S (A + I) S x."""
    width = x.shape[1]
    out = x.new_empty(len(starts) - 1, width)
    columns = min(padded(width), MAX_COLUMNS)
    parts = -(-width // columns)
    shape = {"WIDTH": width, "PARTS": parts, "COLUMNS": columns, "MEMBERS": block, "BLOCKS": BLOCKS}
    launch(_pull, len(out) * parts, block * columns, x, starts, members, scale, out, **shape)
    return out


@jit
def _pull(
    rows: Value,
    x: Value,
    starts: Value,
    members: Value,
    scale: Value,
    out: Value,
    WIDTH: constexpr,
    PARTS: constexpr,
    COLUMNS: constexpr,
    MEMBERS: constexpr,
    BLOCKS: constexpr,
    ROWS: constexpr,
) -> None:
    """A row is a part of the columns of one sum. Blocks are (rows, members, columns)."""
    row = own_rows(ROWS)[:, None, None]
    live = row < rows
    node = row // PARTS
    column = row % PARTS * COLUMNS + tl.arange(0, COLUMNS)[None, None, :]
    inside = live & (column < WIDTH)
    first = tl.load(starts + node, live, 0)
    count = (tl.load(starts + node + 1, live, 0) - first).to(tl.int32)
    sums = tl.full((ROWS, MEMBERS, COLUMNS), 0, tl.float32)
    longest = tl.max(count)
    done = 0
    while done < longest:
        for block in tl.static_range(BLOCKS):
            place = done + block * MEMBERS + tl.arange(0, MEMBERS)[None, :, None]
            linked = place < count
            member = tl.load(members + first + place, linked, 0).to(tl.int64)
            sent = tl.load(x + member * WIDTH + column, linked & inside, 0)
            if scale is not None:
                sent *= tl.load(scale + member, linked, 0).to(tl.float32)
            sums += sent
        done += BLOCKS * MEMBERS
    total = tl.sum(sums, 1, keep_dims=True)
    if scale is not None:
        own_scale = tl.load(scale + node, live, 0).to(tl.float32)
        total = (total + tl.load(x + node * WIDTH + column, inside, 0) * own_scale) * own_scale
    tl.store(out + node * WIDTH + column, total, inside)

"""`mutator merge`: joins the results of shards into the result of one run."""

from collections.abc import Sequence
from pathlib import Path

from mutator.analysis.merge import merge
from mutator.analysis.verdicts import idle, is_whole
from mutator.cli.commands import DEFAULT_EFFORT
from mutator.cli.publish import Publisher, Publishing
from mutator.cli.terminal import say
from mutator.errors import UsageError
from mutator.matrix import load
from mutator.output import MATRIX_FILE, open_store


def merge_folders(root: Path, folders: Sequence[Path], options: Publishing) -> int:
    publisher = Publisher(options)
    files = [folder if folder.is_file() else folder / MATRIX_FILE for folder in folders]
    for file in files:
        if files.count(file) > 1:
            raise UsageError(f"{file}: this shard is given twice. Name each shard once.")
        if file.resolve() == (options.out / MATRIX_FILE).resolve():
            raise UsageError(f"{file}: merging would overwrite this shard. Choose another --out.")
    matrix = merge({str(file): load(file) for file in files})
    with open_store(options.out, say) as store:
        if options.require_can_fail and is_whole(matrix) and (ids := idle(matrix, weak=False)):
            from mutator.cli.challenge import challenge_again

            matrix = challenge_again(
                root, options.out, matrix, ids, store, effort=DEFAULT_EFFORT, jobs=None
            )
        return publisher.publish(matrix)

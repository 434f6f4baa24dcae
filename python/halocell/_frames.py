"""Turns records into pandas' tables."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, cast

from ._extras import needs

if TYPE_CHECKING:
    import pandas as pd

Record = dict[str, Any]


def frame_of(data: object) -> pd.DataFrame:
    return cast("pd.DataFrame", needs("pandas").DataFrame(data))


def settings_in(part: Record) -> Record:
    return {**{key: part[key] for key in ("soup", "input") if part.get(key) is not None}, **part["parameters"]}


def means_in(part: Record) -> Record:
    """Each as NAME and NAME_error, with NaN where there is no value."""
    means = {name: each for name, each in part.get("means", {}).items() if isinstance(each, dict)}
    return {
        name + suffix: math.nan if each.get(key) is None else each[key]
        for name, each in means.items()
        for key, suffix in (("mean", ""), ("error", "_error"))
    }


def replicas_frame(record: Record) -> pd.DataFrame:
    rows = [
        {"seed": each["seed"]}
        | settings_in(each)
        | {key: each.get(key) for key in ("generation", "population", "checksum", "ended_by")}
        | {name: math.nan if value is None else value for name, value in each.get("observables", {}).items()}
        for each in record.get("replicas") or [record]
    ]
    return frame_of(rows).rename_axis("replica")


def means_frame(record: Record, pooled: bool) -> pd.DataFrame:
    replicas = record.get("replicas") or [record]
    if not pooled:
        rows = [{"seed": each["seed"]} | settings_in(each) | means_in(each) for each in replicas]
        return frame_of(rows).rename_axis("replica")
    pools = {pool["replicas"][0]: pool for pool in record.get("pooled", [])}
    in_pools = {replica for pool in pools.values() for replica in pool["replicas"]}
    pools |= {place: each for place, each in enumerate(replicas) if place not in in_pools}
    return frame_of(
        [
            settings_in(pool) | {"replicas": len(pool.get("replicas") or [pool])} | means_in(pool)
            for _, pool in sorted(pools.items())
        ]
    )

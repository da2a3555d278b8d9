"""Signals that people make: loads, traffic and occupancy."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from .noise import STEPS, Signal, chance, drift, lagged, log_uniform, wander, white
from .shapes import PHASES, any_bump, bump, day_steps, harmonics, plateau, traced

SATURDAY, SUNDAY = 5, 6
# How late people stay up on the night that starts each day, from Monday, and on the night that ends Sunday.
LATENESS = np.array([0, 0, 0.05, 0.1, 0.35, 0.9, 1, 0])


def rush_hours(random: Generator, start: float) -> Signal:
    morning = bump(start + random.uniform(0.03, 0.08), log_uniform(random, 0.03, 0.06))
    evening = bump(random.uniform(0.66, 0.8), log_uniform(random, 0.04, 0.09))
    return log_uniform(random, 0.15, 1.2) * (morning + log_uniform(random, 0.5, 1.6) * evening)


def seven_days(random: Generator, has_weekend: bool) -> Signal:
    """A shape for each day from Monday: a plateau, with peaks that differ a little from day to day."""
    start = random.uniform(0.2, 0.38)
    length = random.uniform(0.3, 1 - start)
    rise, fall = log_uniform(random, 0.006, 0.05), log_uniform(random, 0.01, 0.09)
    body = random.uniform(0.4, 1)
    count = int(random.integers(1, 5))
    peaks = np.array([bump(random.uniform(0.3, 0.95), log_uniform(random, 0.02, 0.11)) for _ in range(count)])
    peaks *= random.uniform(-0.2, 0.6, (count, 1))
    commutes = has_weekend and chance(random, 0.3)
    rush = rush_hours(random, start) if commutes else np.zeros_like(PHASES)
    if commutes:
        length, peaks = random.uniform(0.82, 0.97) - start, 0.3 * peaks
    variety, level = log_uniform(random, 0.03, 0.4), log_uniform(random, 0.005, 0.08)

    def day(late: float, gains: Signal | float, scatter: float) -> Signal:
        hours = plateau(start + late, length - late / 2, rise * (1 + 12 * late), fall)
        return body * hours + (gains + scatter * random.standard_normal(count)) @ peaks

    days = np.array([(day(0, 1, variety) + rush) * random.normal(1, level) for _ in range(7)])
    days += [random.normal(0, 0.3 * variety) * any_bump(random, 0.03, 0.15) for _ in days]
    if has_weekend:
        depth = random.choice([0, random.uniform(0.05, 0.6), random.uniform(0.5, 1.1)], p=[0.1, 0.25, 0.65])
        late, gains = random.uniform(0, 0.1), random.uniform(0, 1.2, count)
        if commutes:
            depth, late = random.uniform(0.6, 1.15), random.uniform(0.05, 0.13)
        for off in [SATURDAY, SUNDAY] if chance(random, 0.9) else [SUNDAY]:
            days[off] = depth * random.uniform(0.8, 1.1) * day(late * random.uniform(0.6, 1.4), gains, 0.2)
            days[off] -= random.random() * level
    if has_weekend and chance(random, 0.35):
        night = random.uniform(0, 0.7) * bump(random.uniform(-0.06, 0.06), log_uniform(random, 0.04, 0.1))
        days += night * np.where(PHASES < 0.5, LATENESS[:-1, None], LATENESS[1:, None])
    if chance(random, 0.5):
        days += log_uniform(random, 0.03, 0.2) * harmonics(random) * (days > 0.02).any(axis=1, keepdims=True)
        days += [0.5 * level * harmonics(random) for _ in days]
    return days


def joined(days: Signal) -> Signal:
    """One table of them all, with no jump at midnight."""
    jumps = (np.roll(days[:, 0], -1) - days[:, -1])[:, None]
    evening, morning = expit(30 * (PHASES - 1)), expit(-30 * PHASES)
    return np.asarray(days + jumps * evening - np.roll(jumps, 1) * morning)[:, :-1].ravel()


def leisure(random: Generator, count: int) -> Signal:
    """How far each day is a holiday: single ones, the half-hearted days beside them, and whole seasons."""
    shares = (random.random(count) < random.choice([0, 0.02, 0.04])).astype(float)
    for day in np.flatnonzero(shares):
        for beside in (day - 1, day + 1):
            shares[beside % count] = max(shares[beside % count], random.random() * chance(random, 0.4))
    for first in np.flatnonzero(random.random(count) < random.choice([0, 0.015])):
        season = shares[first : first + random.integers(3, 15)]
        season[:] = np.minimum(random.uniform(0.2, 0.8) + random.exponential(0.2, len(season)), 1)
    return np.asarray(shares)


def storms(random: Generator, time: Signal) -> Signal:
    """A factor that falls away for a day or so, now and then."""
    factor = np.ones_like(time)
    for middle in random.uniform(time[0], time[-1], random.poisson(np.ptp(time) / 30)):
        factor *= 1 - random.uniform(0.1, 0.95) * np.exp(
            -(((time - middle) / log_uniform(random, 0.1, 1)) ** 2)
        )
    return factor


def week(random: Generator) -> Signal:
    period = day_steps(random)
    time = STEPS / period + 7 * random.random()
    has_weekend = chance(random, 0.85)
    weekdays = np.arange(int(time[-1]) + 2) % 7
    off = leisure(random, len(weekdays))
    habit = time + log_uniform(random, 0.0005, 0.015) * wander(random, 0.4 * period, smooth=True)
    if has_weekend and chance(random, 0.5):
        nights = np.arange(len(weekdays)) + random.uniform(0, 0.3)
        habit -= random.uniform(0, 0.12) * np.interp(time, nights, np.maximum(LATENESS[weekdays], off))
    days = seven_days(random, has_weekend)
    holiday = random.uniform(0.8, 1.05) * days[SUNDAY]
    table = joined(days[weekdays] + off[:, None] * (holiday - days[weekdays]))
    signal = np.interp(habit * (len(PHASES) - 1), np.arange(len(table)), table)

    signal += max(-signal.min(), 0) + (log_uniform(random, 0.03, 3) if chance(random, 0.85) else 0)
    swings = drift(random, period) + random.random() * wander(random, period * log_uniform(random, 0.02, 0.3))
    for _ in range(random.integers(4)):  # The weather and the season each move some hours only.
        hours = traced(any_bump(random, 0.04, 0.2), time)
        swings += log_uniform(random, 0.3, 2) * hours * wander(random, period * log_uniform(random, 0.5, 20))
    signal *= np.exp(log_uniform(random, 0.005, 0.12) / max(signal.mean(), 0.6) * swings)
    if chance(random, 0.2):
        signal *= storms(random, time)
    if chance(random, 0.3):  # Odd days.
        signal[(random.random(len(weekdays)) < 0.04)[time.astype(int)]] *= random.uniform(0.4, 1.3)
    if chance(random, 0.2):  # A room follows its use slowly, and the weather too.
        weather = signal.std() * log_uniform(random, 0.05, 0.7) * drift(random, period)
        return np.asarray(lagged(signal, period * log_uniform(random, 0.02, 0.6)) + weather)
    if chance(random, 0.6):
        signal += log_uniform(random, 0.005, 0.2) * np.sqrt(signal * signal.std()) * white(random)
    return signal

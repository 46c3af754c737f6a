// What medbp predict does, for one patient. `values` has a number for each field, and NaN for a gap.
const sum = numbers => numbers.reduce((total, each) => total + each, 0);
const dot = (weights, values) => sum(weights.map((weight, i) => weight * values[i]));
const clip = (value, low, high) => Math.min(Math.max(value, low), high);
const logistic = score => 1 / (1 + Math.exp(-score));

// Limits, logarithms, bends and gaps, as in preparation.py.
function prepare({ columns, preparation: steps }, values) {
  const chosen = columns.map(({ field, level }) =>
    level === null || isNaN(values[field]) ? values[field] : Number(values[field] === level));
  const limited = steps.limits.map(({ low, high }, i) => clip(chosen[i], low, high));
  steps.limits.forEach(({ shift }, i) => shift && limited.push(Math.log(Math.max(limited[i], 0) + shift)));
  const bent = steps.bends.flatMap(bend => bendOf(bend, limited[bend.column]));
  const gaps = steps.gaps.map(i => Number(isNaN(chosen[i])));
  return [...limited, ...bent, ...gaps].map((value, i) => isNaN(value) ? 0 : (value - steps.centre[i]) / steps.scale[i]);
}

function bendOf({ knots, smooth, weights }, value) {
  const last = knots.length - 1, width = knots[last] - knots[0];
  const beyond = knots.map(knot => Math.max(value - knot, 0) / width);
  const slope = k => (beyond[k] ** 3 - beyond[last] ** 3) * width / (knots[last] - knots[k]);
  const curves = smooth ? knots.slice(2).map((knot, k) => slope(k) - slope(last - 1)) : beyond.slice(1, last);
  return weights[0].map((weight, j) => dot(weights.map(row => row[j]), [(value - knots[0]) / width, ...curves]));
}

// A regression's score, or a network's output units.
function outputs(part, x) {
  if (part.coefficients) return [part.intercept + dot(part.coefficients, x)];
  const activate = part.activation === "tanh" ? Math.tanh : logistic;
  return part.layers.reduce((below, { weights, biases }, depth) =>
    weights.map((row, unit) => biases[unit] + dot(row, depth ? below.map(activate) : below)), x);
}

// The cumulative hazard of one cause at each time. A network gives the log hazard in each of its intervals.
function hazards(part, x, times) {
  const rates = outputs(part, x).map(score => Math.exp(clip(score, -200, 200))), starts = part.interval_starts;
  if (part.coefficients) return part.baseline_hazard.map(hazard => hazard * rates[0]);
  return times.map(time => dot(rates, starts.map((start, i) => clip(time, start, starts[i + 1] ?? Infinity) - start)));
}

// Those who leave in each step are shared between the causes in proportion to their hazards, as in hazards.py.
function incidence(cumulative) {
  const causes = cumulative.map(cause => cause.map(hazard => Math.min(hazard, -Math.log(1e-300))));
  const [own] = causes, all = own.map((hazard, k) => sum(causes.map(cause => cause[k])));
  return sum(own.map((hazard, k) => {
    const before = all[k - 1] ?? 0, share = (hazard - (own[k - 1] ?? 0)) / (all[k] - before) || 0;
    return (Math.exp(-before) - Math.exp(-all[k])) * share;
  }));
}

// The median, the limits of the prediction interval, and the mean.
function amounts({ log, offset, unit, shifts }, score) {
  return shifts.map(shift =>
    log ? Math.exp(offset + unit * clip(score, -FARTHEST, FARTHEST) + shift) : Math.max(offset + unit * score + shift, 0));
}

// One model's figures: the amounts, or a risk for each horizon from the shortest.
function predict({ kind, absent, horizons }, name, values) {
  const known = values.map((value, field) => absent[field]?.includes(value) ? NaN : value);
  const found = horizons.map(({ horizon, times, models }) => {
    const model = models[name], x = prepare(model, known);
    const each = model.starts.map(parts =>
      kind === "survival" ? incidence(parts.map(part => hazards(part, x, times)))
      : kind === "diagnosis" ? logistic(outputs(parts[0], x)[0]) : outputs(parts[0], x)[0]);
    const factor = model.mean_factor ? Math.max(outputs(model.mean_factor, x)[0], LEAST_MEAN_FACTOR) : 1;
    return { horizon, coding: model.coding, factor, value: sum(each) / each.length };
  });
  const [first] = found;
  if (kind === "pathway") return amounts(first.coding, first.value).map((each, i) => i < 3 ? each : each * first.factor);
  // Outwards from the first horizon, a risk yields to its neighbour, so that it never falls with time.
  const risks = found.sort((a, b) => a.horizon - b.horizon).map(each => each.value), place = found.indexOf(first);
  return risks.map((risk, i) => i < place ? Math.min(...risks.slice(i, place + 1)) : Math.max(...risks.slice(place, i + 1)));
}

function serves({ fields, needed }, values) {
  return fields.some(field => !isNaN(values[field])) && needed.every(field => !isNaN(values[field]));
}

// The model on all inputs if the patient has enough of those that come later, and otherwise that for admission.
function suited({ admission, outcome }, values) {
  const later = outcome.fields.filter(field => !admission.fields.includes(field));
  const early = !serves(outcome, values) || (later.length && later.every(field => isNaN(values[field])));
  return early ? "admission" : "outcome";
}

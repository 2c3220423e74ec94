// The report's data once it is read. Times are microseconds from `about.origin`, and NaN if unknown.

import type { Lines } from './lines.js';
import type { Span } from './spans.js';

export type { Span };

export interface Source {
    id: number;
    path: string;
    /** Without the folder that all sources share. */
    label: string;
    stream: string | null;
    layout: string;
    records: number;
    bytes: number;
    start: number | null;
    end: number | null;
}

export interface Line {
    index: number;
    source: Source;
    number: number;
    time: number;
    level: number;
    /** Its template, unless `isQuoted`. */
    text: string;
    isQuoted: boolean;
}

export interface Process {
    service: string;
    host: string | null;
    attributes: number[];
}

export interface Link {
    to: Span;
    kind: string;
    basis: string | null;
}

/** The children that the file had no room for. */
export interface Omission {
    count: number;
    start: number;
    end: number;
    longest: number;
}

export interface Spread {
    count: number;
    lowerQuartile: number;
    median: number;
    upperQuartile: number;
    p99: number;
    greatest: number;
    slowest: number;
}

export interface Latencies {
    name: string;
    total: number;
    failed: number;
    spread: Spread;
    buckets: (Spread | null)[];
    floor: number;
    bins: number[];
    nodes: { name: string; spread: Spread }[];
}

export interface Frame {
    label: string;
    group: number;
    self: number;
    total: number;
    callees: Frame[];
}

export interface Call {
    caller: string | null;
    callee: string;
    count: number;
    failed: number;
    total: number;
    critical: number;
}

/** Of the critical paths, and of all time that is not waiting. Both are from 0 to 1. */
export interface Shares {
    critical: number;
    time: number;
}

export interface Participant extends Shares {
    /** Absent from the row that stands for several. */
    name?: string;
    to?: string;
    workers?: number;
    folded?: number;
    windows: Shares[];
}

export interface TimeWindow {
    start: number;
    end: number;
    hasPath: boolean;
}

export interface Matrix {
    workers: string[];
    /** How many more share the last row and column. */
    folded: number;
    cells: (Shares & { from: number; to: number })[];
}

export interface Dataflow {
    start: number;
    end: number;
    hasPath: boolean;
    pathsLog2: number;
    width: number;
    windows: TimeWindow[];
    summaries: Record<string, Participant[]>;
    matrix: Matrix;
}

export interface Stretch {
    start: number;
    end: number;
    kind: 'work' | 'waiting' | 'unknown';
    type: string;
    operator: string | null;
    /** The share of the critical paths that run through it. */
    score: number;
    /** Above 1 if it is merged. */
    count: number;
}

export interface Lane {
    id: number;
    /** Masking may give two workers one name. */
    workerId: number;
    worker: string;
    critical: number;
    stretches: Stretch[];
}

export interface Message {
    from: Lane;
    to: Lane;
    start: number;
    end: number;
    score: number;
}

export interface Lanes {
    lanes: Lane[];
    /** The highest score first. */
    messages: Message[];
    laneCount: number;
    stretchCount: number;
    exactCount: number;
    messageCount: number;
}

/** As `whatif --json` has it. */
export interface Fix {
    title: string;
    subject: string | null;
    run: string | null;
    saved_s: number;
    evidence: { file: string; line: number | null; text: string }[];
}

/** Likewise. */
export interface Prediction {
    actual_s: number;
    replayed_s: number;
    replay_error: number;
    cores: number | null;
    curve: { cores: number; workers: number; predicted_s: number }[];
    fixes: Fix[];
}

export interface Run {
    index: number;
    name: string | null;
    isTraced: boolean;
    /** By an event log. */
    isStated: boolean;
    /** It then has no spans. */
    isActivities: boolean;
    start: number;
    end: number;
    /** The resolution of its clock. */
    tick: number;
    spanCount: number;
    operationCount: number;
    guess: string | null;
    /** Containers come before their children. */
    spans: Span[];
    byId: (Span | undefined)[];
    roots: Span[];
    omitted: Omission | null;
    latencies: Latencies[];
    frames: Frame[];
    calls: Call[];
    dataflow: Dataflow | null;
    prediction: Prediction | null;
}

export interface Dot {
    x: number;
    y: number;
    span: Span | null;
    standsOut: boolean;
}

export interface Picture {
    kind: string | null;
    caption: string | null;
    labels: string[];
    dots: Dot[];
}

export interface Evidence {
    place: string;
    /** The class and line of the statement, with --jar. */
    site: string | null;
    text: string | null;
    span: Span | null;
    line: Line | null;
    context: Line[];
}

export interface Finding {
    rank: number;
    kind: string;
    severity: string;
    title: string;
    detail: string;
    inferred: string | null;
    lost: number;
    /** Set if the loss is that of the average request. */
    requests: number | undefined;
    runNames: (string | null)[];
    run: Run | null;
    focus: Span | null;
    start: number;
    end: number;
    command: string | null;
    picture: Picture;
    evidence: Evidence[];
}

export interface Template {
    text: string;
    first: Line;
    level: number;
    count: number;
    counts: number[];
}

export interface ObjectType {
    type: string;
    aliases: string[];
    kind: string;
    count: number;
    parents: { type: string; kind: string; basis: string }[];
}

export interface Summary {
    files: number;
    records: number;
    runs: number;
    run: string | null;
    start: string | null;
    end: string | null;
    duration_s: number | null;
    findings: number;
    types: { type: string; kind: string; count: number }[];
    verdicts: { run: string | null; text: string; coverage: string | null }[];
    breakdown: Record<string, number> | null;
    fixes: Fix[];
    replay_error: number | null;
}

/** As `capacity --json` has it. Null stands for what is not told, and for a capacity without limit. */
export interface Capacity {
    category: string | null;
    capacity: number | null;
    moving_average: number | null;
    start: string | null;
    end: string | null;
    tasks: number;
    execution_s: number | null;
    transfer_s: number | null;
    think_s: number | null;
    transfer_share: number | null;
    think_share: number | null;
    bound_by: string | null;
    slots: number | null;
    recommended_workers: number | null;
}

/** A stretch of a manager's time, and its state at the end. */
export interface Moment extends Capacity {
    end: string;
    status: Record<string, number | null>;
    manager_time: Record<string, number | null>;
    tips: { tip: string; text: string }[];
}

export interface Manager {
    name: string | null;
    categories: (Capacity & { verdict: string })[];
    categoryCount: number;
    moments: Moment[];
}

export interface Count {
    all: number;
    kept: number;
}

export interface About {
    version: string;
    /** In milliseconds from 1970. */
    origin: number;
    budget: number;
    runs: Count;
    spans: Count;
    marks: Count;
    texts: Count;
    templates: Count;
    dataflows: Count;
    stretches: Count;
    sources: Count;
    remarks: string[];
    errors: string[];
    masksSecrets: boolean;
    masked: number;
}

export interface Report {
    about: About;
    summary: Summary;
    findings: Finding[];
    runs: Run[];
    strings: string[];
    lines: Lines;
    templates: Template[];
    types: ObjectType[];
    managers: Manager[];
    sources: Source[];
}

export interface View {
    name: string;
    title: string;
    /** Whether the report has anything for it. */
    applies(report: Report): boolean;
    render(report: Report): HTMLElement;
}

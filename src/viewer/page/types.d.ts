// The data that the C++ side gives a page, and what its modules share.

type Numbers = Float64Array | number[];
type Vector = [number, number, number];
type Point = { x: number; y: number };
type Painter = CanvasRenderingContext2D;

interface Column {
  name: string;
  /** NaN is a missing value. With labels, the values are indices into them. */
  values: Numbers;
  labels: string[];
  isWhole?: boolean;
}

interface Heading {
  title: string;
  model: string;
  /** The object that `carom info --json` prints. */
  summary: Record<string, any>;
  notes: string[];
  config?: string;
  isLive?: boolean;
}

/** A number for each ball or cell, in 255ths of `top`. */
interface Levels {
  levels: Uint8Array;
  top: number;
}

interface Corners {
  low: number[];
  high: number[];
}

interface Balls {
  radii: Float32Array;
  species: Uint16Array;
  /** Each ball's id modulo 250, which is enough to choose its colour. Without these, a ball's index is its id. */
  ids?: Uint8Array;
}

/** What `count` obstacles do, from the index `first` on. */
interface Role {
  first: number;
  count: number;
  isActive: boolean;
  absorbs: boolean;
  isThermal: boolean;
  /** Whether it acts on some species alone. */
  isSelective: boolean;
}

/** What acts on the balls during one stage, as far as the picture shows it. */
interface Surroundings {
  shearRate: number;
  roles: Role[];
  /** The walls that absorb or slide. Sides are numbered x-, x+, y-, y+, z-, z+. */
  walls: { side: number; absorbs: boolean; slide: number[] }[];
  /** A round source is the disk or sphere that fits between its corners. */
  sources: (Corners & { isRound: boolean })[];
}

interface MeshData {
  /** The x, y and z of each point, and the indices of each triangle's three points. */
  points: Float32Array;
  corners: Uint16Array;
}

interface ParticleFrame {
  time: number;
  /** If the number of particles can change, a frame has that number, and its own balls if any are shown. */
  count?: number;
  balls?: Balls;
  /** How far the periodic image one box up along y is shifted along x. */
  tilt?: number;
  surroundings?: Surroundings;
  /** If balls are shown, a frame has their positions, and the factor by which their radii have grown. */
  positions?: Float32Array;
  growth?: number;
  /** If disks turn, a frame has their angles in 256ths of a turn, anticlockwise from the x axis. */
  angles?: Uint8Array;
  /** The corners between the walls, if one is displaced. */
  walls?: Corners;
  /** If cells are shown, a frame has a value for each, with x running fastest. They fill the `walls`. */
  density?: Levels;
  speed?: Levels;
  /** The local order in 255ths. For a ball, the lowest bit says whether it is crystalline. */
  order?: Uint8Array;
  /** The crystalline share of each cell, in 255ths. */
  crystal?: Uint8Array;
}

/** A plot of an analysis, as its C++ file declares it. */
interface CurvePlot {
  title: string;
  /** The keys of an ensemble's grid, whose values label the curves. It is empty for a run. */
  keys: string;
  axisTitle: string;
  isLogX: boolean;
  isLogY: boolean;
  /** The curves that have the same `choice` are shown together. */
  curves: { label: string; choice: string; coordinates: Numbers; values: Numbers }[];
}

interface MapSide {
  title: string;
  low: number;
  high: number;
  count: number;
}

interface MapPicture {
  /** The point of an ensemble's grid, and how the field was reduced. Either may be empty. */
  label: string;
  remark: string;
  /** A picture has no time of its own if time runs across it. */
  time: number | null;
  across: MapSide;
  up: MapSide;
  /** One for each component, with `up` running fastest. Levels 1 to 255 run from `low` to `high`, and 0 is no value. */
  layers: { low: number; high: number; levels: Uint8Array }[];
}

/** A field of an analysis, with a picture for each time of a run, or for each point of an ensemble's grid. */
interface MapPlot {
  title: string;
  keys: string;
  pictures: MapPicture[];
}

type AnalysisPlot = CurvePlot | MapPlot;

interface ParticleData extends Heading {
  kind: "particles";
  dimensions: number;
  size: Vector;
  periodic: boolean[];
  speciesNames: string[];
  /** The l of the local order, psi_l or Q_l. */
  orderDegree: number;
  /** These hold for the whole run, if they do in any stage. */
  isSheared: boolean;
  wallsTravel: boolean;
  changesNumber: boolean;
  /** Each obstacle has its shape, two vectors, its radius, and 1 if it is a container. */
  obstacles: Float32Array;
  /** The meshes, by their index among the obstacles. */
  meshes: Record<number, MeshData>;
  /** A page has either the balls, or the number of cells along each axis. */
  balls?: Balls;
  cells?: Vector;
  /** The two balls of each bond. */
  bonds?: Uint16Array;
  frames: ParticleFrame[];
  observables: Column[];
  /** Which of the optional observables a live run will send, since its plots are laid out before any arrive. */
  liveObservables?: string[];
  analyses: AnalysisPlot[];
}

/** A `[[shape]]`. `outputs` names the columns of the course that hold its numbers; typed_model.hpp lists them. */
interface TypedShape {
  kind: "circle" | "line" | "rectangle";
  colour: string;
  hasTrail: boolean;
  outputs: string[];
}

/** What a typed model says of itself. An arrow's `from` and `to` are indices of modes. */
interface Drawing {
  variables: string[];
  modes: string[];
  arrows: { name: string; trigger: string; from: number[]; to: number | null; stops: boolean }[];
  shapes: TypedShape[];
}

interface HybridData extends Heading {
  kind: "hybrid";
  parameters: Record<string, number>;
  /** The time, and then each output. */
  course: Column[];
  /** The time and the kind of each event, and the outputs then if the model is built in or typed. */
  events: Column[];
  drawing?: Drawing;
}

interface EnsembleData extends Heading {
  kind: "ensemble";
  members: Column[];
  /** The names of the members' axes, and of the other columns that are not outcomes. */
  axes: string[];
  inputs: string[];
  analyses: AnalysisPlot[];
}

type PageData = ParticleData | HybridData | EnsembleData;

interface Slider {
  name: string;
  value: number;
  lowest: number;
  highest: number;
  help: string;
  isWhole?: boolean;
  labels?: string[];
  restarts?: boolean;
}

/** What the live server answers. */
interface LiveReply {
  refusal?: string;
  failure?: string;
  toml?: string;
  sliders?: Slider[];
  frame?: ParticleFrame;
  observables?: Record<string, number | null>;
  /** New rows of a hybrid model's course and events. */
  rows?: (number | null)[][];
  events?: number[][];
}

/** A run that moves, with its plots. */
interface Film {
  times(): ArrayLike<number>;
  show(frame: number): void;
  /** Takes in a live model's latest state. */
  append(state: LiveReply): void;
  refreshPlots(): void;
}

interface Curve {
  label: string;
  points: Point[];
  colour: string;
  style?: "line" | "marked" | "dots" | "bars" | "band" | "hidden";
}

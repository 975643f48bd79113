// The data that Python writes into an exported map. A test checks real maps against these types.

import type { CellLayer } from "../static/scales.js";
import type { TradeArea } from "../static/trade-areas.js";

export interface Marker {
  name: string;
  lon: number;
  lat: number;
  /** The labels and texts of its tooltip. */
  rows: [string, string][];
  /** An open store's place by sales, from 0; null for an added store. Other markers lack it. */
  standing?: number | null;
  number?: number;
  letter?: string;
  /** These three fill its row in the list beside the map. */
  detail?: string;
  figure?: string;
  figure_is?: string;
}

export interface Zone {
  geoid: string;
  place: string | null;
  county: string | null;
  land_km2?: number | null;
  /** False in the buffer, and otherwise absent. */
  in_area?: boolean;
}

export interface ScreeningLayer extends CellLayer {
  id: string;
  label: string;
  unit: string;
  values: (number | null)[];
}

interface Shapes<Properties> {
  type: string;
  features: { type: string; geometry: object; properties: Properties }[];
}

/** Every list of numbers has one for each of `zones`, which are cells on a screening map. */
export interface Content {
  title: string;
  subtitle: string;
  figures: [string, string][];
  notes: string[];
  sources: string[];
  credits: string[];
  made: string;

  zones: Shapes<Zone>;
  /** What the zones are, where they are whole areas such as counties. */
  zone_kind?: string;
  population: (number | null)[];
  land_km2: number[] | null;
  shops?: number[];
  /** The layer to open on. */
  layer: string;
  /** What colours the zones, by layer. */
  values: Record<string, number[]>;
  cell_layers?: ScreeningLayer[];
  segment: string | null;
  segments: { id: string; label: string; values: number[] }[];

  bounds: number[];
  /** The lines around the area, if it has a buffer. */
  border: object | null;
  /** The lines around the protected territories, if the market has any. */
  territories?: object;
  counties: Shapes<{ name: string }>;
  places: { name: string; lon: number; lat: number; population: number }[];
  stores: Marker[];
  closed: Marker[];
  /** Lines from a store that closes to the one that takes its place. */
  moves?: number[][][];
  new_competitors?: Marker[];
  closed_competitors?: Marker[];
  centers: Marker[];
  competitors: Marker[];
  sites: Marker[];
  /** What the numbered markers are called. */
  numbered: { heading: string; label: string };
  /** The switches that start off. */
  hidden: string[];

  /** On a map of customers, which has no other layer. `opening` is a place in `stores`. */
  trade_areas?: { measure: string; opening: number; stores: TradeArea[] };

  /** These three come only from the dashboard. */
  breaks?: number[];
  drive_times?: { label: string; outlines: number[][][] };
  camera?: { longitude: number; latitude: number; zoom: number };
}

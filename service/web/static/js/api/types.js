/** What the server takes and gives, as far as the dashboard uses it. Money is dollars a year. */

/**
 * @typedef {object} NewStore
 * @property {string | null} [type]
 * @property {number} lon
 * @property {number} lat
 * @property {number | null} [size]
 * @property {string[]} [segments]
 * @property {string | null} [name]
 * @property {string | null} [dc]
 * @property {string | null} [id] that of the site which it was
 * @property {number | null} [cost]
 * @property {number | null} [rent]
 * @property {string | null} [address]
 * @property {number | null} [floor_area]
 */

/**
 * @typedef {{dc: string, category: string, factor: number}} CapacityScale
 * @typedef {{code: string, message: string}} Note
 * @typedef {{build: string, sources: Note[], checks: Note[], caveats: Note[]}} Result
 * @typedef {"dollars" | "index"} Unit an index where the saved fit is too weak for dollars
 * @typedef {{lon: number, lat: number}} Point
 * @typedef {Point & {id: string, name: string}} Site
 * @typedef {{name: string, cost: number, rent: number, size: number, carries: string[]}} StoreFormat
 * @typedef {Site & {type: string, size: number, segments: string[], dc: string | null}} Store
 * @typedef {{default: string, markets: {name: string}[], operations: string[]}} Markets
 */

/**
 * @typedef {object} Description
 * @property {string} build
 * @property {string} market
 * @property {string} title
 * @property {string} trade
 * @property {number} candidates
 * @property {number} stores_with_sales
 * @property {boolean} has_fit
 * @property {boolean} can_plan
 * @property {import("../screening/types.js").Study} screening
 * @property {number} zones
 * @property {number | null} population
 * @property {Note[]} sources
 * @property {Store[]} stores
 * @property {Site[]} centers
 * @property {string[]} categories
 * @property {{id: string, label: string}[]} segments
 * @property {StoreFormat[]} formats
 * @property {number | null} margin
 * @property {Record<string, number>} defaults
 * @property {Record<string, {meaning: string, usual: [number, number]}>} assumptions
 */

/**
 * @typedef {{geoid: string, place: string | null, county: string | null}} ZoneName
 * @typedef {{type: string, coordinates: any}} Shape
 * @typedef {{properties: ZoneName & {land_km2?: number | null}, geometry: Shape}} ZoneFeature
 * @typedef {Point & {name: string, population: number}} Place
 * @typedef {{counties: object, places: Place[], competitors: Site[]}} Landmarks
 * @typedef {Landmarks & {market: string, zones: number, sources: Note[], features: ZoneFeature[]}} Ground
 * @typedef {Description & Ground} Market
 */

/**
 * @typedef {object} ZoneLayers
 * @property {string} build
 * @property {string | null} segment
 * @property {string[]} stores
 * @property {(number | null)[]} standing
 * @property {number[]} demand
 * @property {number[]} specialty
 * @property {number[]} share
 * @property {number[]} uncaptured
 * @property {number[]} primary
 */

/**
 * @typedef {Record<"market" | "captured" | "revenue" | "calendar_revenue" | "share", number>} Totals
 * @typedef {"revenue" | "competitors" | "outside" | "out_of_reach" | "lost_to_caps"} Part
 * @typedef {Store & {status: string, revenue: number, change: number}} StoreChange
 * @typedef {Record<"from_our_stores" | "from_competitors" | "from_outside", number>} Diversion
 */

/**
 * @typedef {object} CenterLoad
 * @property {string | null} dc
 * @property {string} category
 * @property {number} weekly_need
 * @property {number | null} capacity
 * @property {number} peak_fill
 */

/**
 * @typedef {"to_our_stores" | "to_new_stores" | "to_competitors" | "to_outside"} Recaptured
 * @typedef {object} Change
 * @property {Totals} scenario
 * @property {Totals} change
 * @property {Record<Part, number>} breakdown
 * @property {Record<Part, number>} baseline_breakdown
 * @property {StoreChange[]} stores
 * @property {(Diversion & {id: string})[]} new_stores
 * @property {(Record<Recaptured, number> & {id: string})[]} closed_stores
 * @property {CenterLoad[]} centers
 * @typedef {Result & Change} WhatIf
 */

/**
 * @typedef {object} Profile
 * @property {number | null} pop
 * @property {number | null} households
 * @property {number | null} median_income
 * @property {number | null} child_share
 * @typedef {{id: string, name: string, km: number, captured: number}} NearbyStore
 */

/**
 * @typedef {object} Tract
 * @property {string} geoid
 * @property {Profile & Point & Omit<ZoneName, "geoid">} profile
 * @property {{change_share: number | null, apportioned: boolean} | null} change_since_2019
 * @property {number} demand
 * @property {{category: string, demand: number, share: number}[]} categories
 * @property {NearbyStore | null} primary_store
 * @property {NearbyStore[]} nearest_stores
 * @property {Note[]} caveats
 */

/**
 * @typedef {Point & ZoneName & {type: string, size: number, segments: string[]}} PlannedSite
 * @typedef {{rank: number, marginal_gain: number, net_new_index: number | null}} Merit
 * @typedef {{cost: number, payback_years: number | null, never_pays_back: boolean}} Payback
 * @typedef {PlannedSite & Merit & Payback & {name: string | null}} PlanPick
 * @typedef {object} Plan
 * @property {Unit} unit
 * @property {NewStore[]} add the scenario's stores, then the picks
 * @property {number | null} net_new_index
 * @property {string} objective
 * @property {number} budget
 * @property {PlanPick[]} picks
 * @property {number} spent
 * @property {number} gain
 * @property {number} bound
 * @property {number | null} gap
 * @property {string} proof
 * @property {Note[]} caveats
 */

/**
 * @typedef {{budget: number, gain: number, net_new_index: number | null}} CurvePoint
 * @typedef {{points: CurvePoint[]}} BudgetCurve
 * @typedef {{step: number, centers: (CenterLoad & {value: number})[]}} CapacityValue
 * @typedef {{week: number, dc: string | null, mean: number, peak: number}} WeeklyOrder
 */

/**
 * @typedef {object} Orders
 * @property {number} expected_orders
 * @property {number} expected_lost
 * @property {number} lost_to_peaks
 * @property {number} lost_to_outages
 * @property {number} runs
 * @property {WeeklyOrder[]} weeks
 */

/**
 * @typedef {Point & {name: string, kind?: string, geoid: string | null, h3: string}} Match
 * @typedef {object} LoadedView
 * @property {Record<string, any>} args
 * @property {Record<string, any>} view
 * @property {{part: string, reason: string}[]} dropped
 */

/**
 * @typedef {object} DriveTimeArea
 * @property {number} minutes
 * @property {number | null} population
 * @property {number} demand
 * @property {number | null} captured
 * @property {Shape | null} outline
 * @typedef {Result & {store: string, travel: string, areas: DriveTimeArea[]}} DriveTimes
 */

/**
 * @typedef {object} ListedScenario
 * @property {string} name
 * @property {string | null} note
 * @property {string} summary
 * @property {Record<string, any> | null} args
 * @property {Totals | null} totals
 * @property {string | null} problem
 */

/**
 * @typedef {Record<"open_stores" | "cost" | "yearly_cost", number>} Outlay
 * @typedef {Record<"profit" | "payback_years" | "net_new_index", number | null>} Return
 * @typedef {Outlay & Return & {name: string | null, totals: Totals}} Side
 * @typedef {Record<"a" | "b" | "change_index", number | null> & {name: string, change: number}} ComparedStore
 * @typedef {object} Comparison
 * @property {Unit} unit
 * @property {Side} a
 * @property {Side} b
 * @property {Totals} change
 * @property {ComparedStore[]} stores
 * @property {{name: string, a: number, b: number}[]} assumptions
 * @property {Note[]} caveats
 */

export {};

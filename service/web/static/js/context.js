/** How a component reaches the state. It is drawn again when a signal that it read changes. */

/** @import { Market } from "./api/types.js" */
/** @import { App } from "./app.js" */
import { createContext, useContext } from "./preact.js";

export const AppContext = createContext(/** @type {App | null} */ (null));

export const useApp = () => /** @type {App} */ (useContext(AppContext));

/** For a component that its parent draws only once the market has come. */
export const useMarket = () => /** @type {Market} */ (useApp().market.value);

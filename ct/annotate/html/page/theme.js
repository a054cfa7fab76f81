// Light or dark. The page follows the system until the user chooses, and then remembers that choice.

import { byId } from "./format.js";

const THEME_KEY = "ctrace-theme";

/** A browser may deny a page its storage. The choice then lasts as long as the tab, in the history's state. */
function rememberedTheme() {
    try {
        return localStorage.getItem(THEME_KEY) ?? history.state?.theme;
    } catch {
        return history.state?.theme;
    }
}

/** @param {string} theme */
function rememberTheme(theme) {
    try {
        localStorage.setItem(THEME_KEY, theme);
    } catch {
        history.replaceState({ theme }, "");
    }
}

export function isDark() {
    return document.documentElement.dataset.theme === "dark";
}

/** @param {() => void} changed */
export function startTheme(changed) {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const apply = () => {
        document.documentElement.dataset.theme = rememberedTheme() ?? (system.matches ? "dark" : "light");
        changed();
    };
    system.onchange = apply;
    byId("theme").onclick = () => {
        rememberTheme(isDark() ? "light" : "dark");
        apply();
    };
    apply();
}

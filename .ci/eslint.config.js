const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
    js.configs.recommended,
    { languageOptions: { globals: globals.browser } },
    // Tests run in Node, and hand functions to a browser.
    { ignores: ["ct/**"], languageOptions: { globals: globals.node } },
];

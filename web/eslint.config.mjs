import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist"] },
  js.configs.recommended,
  // tsc checks the page's names against globals.d.ts.
  { files: ["quarry.js"], languageOptions: { sourceType: "script" }, rules: { "no-undef": "off" } },
  { files: ["*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser, quarry: "readonly", findActor: "readonly" } } },
  { rules: { "id-denylist": ["error", "it", "me", "who"] } },
];

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target"] },
  js.configs.recommended,
  {
    files: ["src/**/*.js", "playground/site/*.js"],
    languageOptions: {
      globals: { ...globals.browser, GALLERY: false, TEMPLATE: false, WORKER_SOURCE: false },
    },
    rules: {
      // Users' text must stay text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ["tests/**/*.js", "playground/*.js", "benches/**/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];

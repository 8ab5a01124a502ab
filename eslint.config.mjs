import js from "@eslint/js";

export default [
  { ignores: ["target/", "editor/vscode/dist/"] },
  js.configs.recommended,
  // The type checker knows which names exist, in a browser and in Node.
  { rules: { "no-undef": "off", "eqeqeq": ["error", "smart"], "prefer-const": "error" } },
  {
    // A page's scripts are joined into one, so what one file declares, another may use.
    files: ["lab/src/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map(
        (property) => ({ property, message: "Text from a mod or a map must never become markup." }))],
    },
  },
];

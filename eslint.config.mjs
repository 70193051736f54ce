import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // From file:// a browser refuses modules, so these are classic scripts that share one scope.
    languageOptions: { sourceType: "script" },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-undef": "off", // tsc checks names, across the files
      "no-unused-vars": ["error", { vars: "local" }],
    },
  },
  {
    files: ["lib/**/*.js"], // these are served, and so may be modules
    languageOptions: { sourceType: "module" },
  },
];

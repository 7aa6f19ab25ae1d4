import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {rules: {eqeqeq: "error", "prefer-const": "error", "no-var": "error", "no-shadow": "error"}},
  {files: ["static/*.js", "test/emulator.js"], languageOptions: {globals: globals.browser}},
  {files: ["static/worklet/*.js"], languageOptions: {globals: globals.audioWorklet}},
  {files: ["test/remote.js"], languageOptions: {globals: globals.node}},
];

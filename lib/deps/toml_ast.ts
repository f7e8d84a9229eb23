export { type AST, parseTOML } from "npm:toml-eslint-parser@1.0.3";

export { default } from "../../../../api/web/eslint.config.js";

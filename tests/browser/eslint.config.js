// Paths are relative to the repository's root, where `npm run lint` starts ESLint.
import js from '@eslint/js';
import globals from 'globals';

import viewer from '../../collector/viewer/eslint.config.mjs';

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { rules: { eqeqeq: 'error', 'no-shadow': 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  ...viewer,
  { files: ['tests/{browser,bench}/*.js'], languageOptions: { globals: globals.node } },
];

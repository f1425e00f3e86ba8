// Paths are relative to the repository's root, where `npm run lint` starts ESLint.
import js from '@eslint/js';
import globals from 'globals';

const MARKUP_SINKS = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'srcdoc'].join('|');

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-shadow': 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  {
    files: ['scripts/page/**/*.js'],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-eval': 'error',
      'no-restricted-globals': ['error', 'fetch', 'XMLHttpRequest', 'WebSocket'],
      'no-restricted-syntax': [
        'error',
        { selector: `Identifier[name=/^(${MARKUP_SINKS})$/]`, message: 'A profile’s text must never become markup.' },
      ],
    },
  },
  { files: ['tests/{browser,bench}/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];

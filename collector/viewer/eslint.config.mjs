// The viewer's own rules. `npm run lint` in tests/browser, which has the tools, adds them to the common ones.
const MARKUP_SINKS = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'srcdoc'].join('|');

export default [
  {
    files: ['collector/viewer/src/**/*.js'],
    rules: {
      'no-eval': 'error',
      'no-restricted-globals': ['error', 'fetch', 'XMLHttpRequest', 'WebSocket'],
      'no-restricted-syntax': [
        'error',
        { selector: `Identifier[name=/^(${MARKUP_SINKS})$/]`, message: 'A profile’s text must never become markup.' },
      ],
    },
  },
];

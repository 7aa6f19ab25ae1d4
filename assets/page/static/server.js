/** @type {boolean} True where the app's bridge serves the page, which replaces this file. */
export const paired = false;

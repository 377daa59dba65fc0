/** All text of the interface. A translation is a folder like `en`, whose modules have the same types. */
export * as text from "./en";

import { createTheme, type CSSVariablesResolver } from "@mantine/core";

/** One quiet accent, so that the only strong colours on a page are those of the classes. */
export const theme = createTheme({
  primaryColor: "steel",
  primaryShade: { light: 7, dark: 6 },
  colors: {
    // prettier-ignore
    steel: ["#edf6fa", "#dcebf2", "#b7d6e4", "#8fc0d6", "#6cacc8", "#4a96b6", "#2f7c9b", "#23657f", "#1b5268", "#133e50"],
    // prettier-ignore
    dark: ["#d5dae0", "#b4bcc5", "#929ca8", "#67717d", "#3b434d", "#313841", "#262c34", "#1d2228", "#171b20", "#111418"],
  },
  fontFamily: '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Noto Sans", "Liberation Sans", sans-serif',
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.5rem" }, h2: { fontSize: "1.1rem" }, h3: { fontSize: "0.95rem" } },
  },
  defaultRadius: "md",
  cursorType: "pointer",
  components: {
    Checkbox: { defaultProps: { radius: "sm" } },
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 600 } },
    Tooltip: { defaultProps: { openDelay: 300, withArrow: true } },
    Modal: { defaultProps: { centered: true }, styles: { title: { fontWeight: 600 } } },
    Table: { defaultProps: { verticalSpacing: "xs", tabularNums: true } },
  },
});

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: { "--page": "#f6f7f9", "--mantine-color-dimmed": "#636c76" },
  dark: { "--page": "var(--mantine-color-dark-8)" },
});

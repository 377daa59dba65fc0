import { useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import type { ECElementEvent, EChartsOption } from "echarts";
import { BarChart, CustomChart, HeatmapChart, LineChart, ScatterChart } from "echarts/charts";
import {
  GridComponent,
  LegendComponent,
  MarkLineComponent,
  TooltipComponent,
  VisualMapComponent,
} from "echarts/components";
import { init, use as register, type EChartsType } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { useEffect, useState } from "react";

register([BarChart, CustomChart, HeatmapChart, LineChart, ScatterChart, CanvasRenderer]);
register([GridComponent, LegendComponent, MarkLineComponent, TooltipComponent, VisualMapComponent]);

/** For series that are not classes, such as models. The first nine suit colour-blind readers (Paul Tol's). */
// prettier-ignore
export const SERIES_COLOURS = ["#4477aa", "#ee7733", "#228833", "#aa3377", "#33bbee", "#ccbb44", "#cc3311", "#009988", "#999999", "#7a6ad8"];

function chartTheme(dark: boolean) {
  const [ink, faint, paper] = dark ? ["#b4bcc5", "#313841", "#262c34"] : ["#495057", "#e9ecef", "#ffffff"];
  const line = { lineStyle: { color: faint } };
  const axis = {
    axisLine: line,
    axisTick: line,
    splitLine: line,
    axisLabel: { color: ink },
    nameTextStyle: { color: ink },
  };
  return {
    color: SERIES_COLOURS,
    animation: false,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily, color: ink },
    grid: { left: 8, right: 20, top: 40, bottom: 8 },
    legend: { type: "scroll", top: 0, textStyle: { color: ink } },
    // Drawn on the canvas, so that a class's name can never become HTML.
    tooltip: {
      renderMode: "richText",
      confine: true,
      backgroundColor: paper,
      borderColor: faint,
      textStyle: { color: ink },
    },
    categoryAxis: axis,
    valueAxis: axis,
    logAxis: axis,
    timeAxis: axis,
  };
}

type Props = { option: EChartsOption; label: string; height?: number; onClick?: (event: ECElementEvent) => void };

export function Chart({ option, label, height = 280, onClick }: Props) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const dark = useComputedColorScheme(undefined, { getInitialValueInEffect: false }) === "dark";
  const [chart, setChart] = useState<EChartsType>();

  useEffect(() => {
    const made = init(ref.current, chartTheme(dark));
    setChart(made);
    return () => made.dispose();
  }, [ref, dark]);
  useEffect(() => {
    if (chart && !chart.isDisposed()) chart.setOption(option, { notMerge: true });
  }, [chart, option]);
  useEffect(() => {
    if (chart && !chart.isDisposed()) chart.resize();
  }, [chart, width, height]);
  useEffect(() => {
    if (!chart || !onClick) return;
    chart.on("click", onClick as never);
    return () => void chart.off("click");
  }, [chart, onClick]);

  return <div ref={ref} role="img" aria-label={label} style={{ height, minWidth: 0, overflow: "hidden" }} />;
}

import {
  ActionIcon,
  Button,
  Divider,
  Group,
  Input,
  NumberInput,
  Popover,
  RangeSlider,
  Slider,
  Stack,
  Switch,
  Text,
} from "@mantine/core";
import { IconContrast } from "@tabler/icons-react";
import { memo } from "react";
import { text } from "@/text";
import { preferences } from "../preferences";
import { useStore } from "../useStore";
import { isPlain, PLAIN, type Range, type Tone } from "../view/tone";
import { useEditorContext, useEditorState } from "./context";

const words = { ...text.editor.commands, ...text.editor.view };

/** Its button is lit while the image does not look as it is stored. */
export const ViewMenu = memo(() => {
  const { view } = useEditorContext();
  const plain = isPlain(useEditorState("tone"));
  return (
    <Popover width={290} position="bottom-end" shadow="md" trapFocus onClose={() => view.focus()}>
      <Popover.Target>
        <ActionIcon
          size={34}
          variant={plain ? "subtle" : "filled"}
          color={plain ? "gray" : undefined}
          title={words.title}
          aria-label={words.title}
        >
          <IconContrast size={19} stroke={1.6} />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="sm">
          <ToneControls />
          <Divider />
          {(["fill", "names", "crosshair", "keepZoom"] as const).map((name) => (
            <Preference key={name} name={name} />
          ))}
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
});

function ToneControls() {
  const { editor, view } = useEditorContext();
  const tone = useEditorState("tone");
  const [min, max] = useEditorState("sheet")?.picture.range ?? [0, 255];
  const [low, high] = tone.window ?? [min, max];
  const adjust = (change: Partial<Tone>) => editor.set({ tone: { ...tone, ...change } });
  const setWindow = (window: Range) => adjust({ window, stretched: false });
  return (
    <>
      {(["brightness", "contrast"] as const).map((name) => (
        <Input.Wrapper key={name} label={words[name]} labelElement="div">
          <Slider
            size="sm"
            min={-1}
            max={1}
            step={0.02}
            label={null}
            thumbLabel={words[name]}
            value={tone[name]}
            onChange={(value) => adjust({ [name]: value })}
          />
        </Input.Wrapper>
      ))}
      <Input.Wrapper label={words.window} labelElement="div">
        <RangeSlider
          size="sm"
          min={Math.min(min, low)}
          max={Math.max(max, high)}
          minRange={1}
          label={null}
          thumbFromLabel={words.black}
          thumbToLabel={words.white}
          value={[low, high]}
          onChange={(window) => setWindow(window)}
        />
        <Group grow gap="xs" mt="xs">
          <NumberInput
            size="xs"
            min={0}
            allowDecimal={false}
            aria-label={words.black}
            value={low}
            onChange={(value) => setWindow([Number(value), high])}
          />
          <NumberInput
            size="xs"
            min={0}
            allowDecimal={false}
            aria-label={words.white}
            value={high}
            onChange={(value) => setWindow([low, Number(value)])}
          />
        </Group>
      </Input.Wrapper>
      <Group>
        {(["invert", "logarithmic"] as const).map((name) => (
          <Switch
            key={name}
            label={words[name]}
            checked={tone[name]}
            onChange={() => adjust({ [name]: !tone[name] })}
          />
        ))}
      </Group>
      <Group gap="xs" wrap="nowrap">
        <Button size="xs" variant="default" flex={1} onClick={() => view.stretch()}>
          {words.stretch}
        </Button>
        <Button size="xs" variant="default" onClick={() => adjust(PLAIN)}>
          {words.reset}
        </Button>
      </Group>
      <Text size="xs" c="dimmed">
        {words.note}
      </Text>
    </>
  );
}

function Preference({ name }: { name: "fill" | "names" | "crosshair" | "keepZoom" }) {
  const on = useStore(preferences, name);
  return <Switch label={words[name]} checked={on} onChange={() => preferences.set({ [name]: !on })} />;
}

import { Button, Group, Stack, Textarea, TextInput } from "@mantine/core";
import { Form } from "@/components/Form";
import { Refusal } from "@/components/Status";
import { text } from "@/text";

type Details = { name: string; description: string };
type Props = { details?: Details; action: string; error: unknown; onSubmit: (details: Details) => void };

export function ProjectForm({ details, action, error, onSubmit }: Props) {
  return (
    <Form onSubmit={(field) => onSubmit({ name: field("name"), description: field("description") })}>
      <Stack>
        <TextInput name="name" label={text.projects.name} defaultValue={details?.name} maxLength={100} data-autofocus />
        <Textarea name="description" label={text.projects.description} defaultValue={details?.description} rows={3} />
        <Refusal error={error} />
        <Group justify="flex-end">
          <Button type="submit">{action}</Button>
        </Group>
      </Stack>
    </Form>
  );
}

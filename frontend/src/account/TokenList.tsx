import { Alert, Button, Code, Group, Table, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "@/api/client";
import { Form } from "@/components/Form";
import { Confirm } from "@/teams/Confirm";
import { text } from "@/text";
import { moment } from "@/text/format";

type Token = Schemas["Token"];
type Props = {
  tokens: Token[];
  /** The one that was just made. */
  made?: Schemas["NewToken"];
  onMake?(name: string, done: () => void): void;
  onRevoke?(id: number): void;
};

const words = text.account.tokens;

/** A person's tokens, or a station's. */
export function TokenList({ tokens, made, onMake, onRevoke }: Props) {
  const [ending, setEnding] = useState<Token>();
  return (
    <>
      {onMake && (
        <Form onSubmit={(field, form) => onMake(field("name"), () => form.reset())}>
          <Group align="flex-end">
            <TextInput name="name" label={words.name} maxLength={100} flex={1} />
            <Button type="submit" variant="default">
              {words.make}
            </Button>
          </Group>
        </Form>
      )}
      {made && tokens.some(({ id }) => id === made.id) && (
        <Alert title={words.once}>
          <Code style={{ userSelect: "all" }}>{made.token}</Code>
        </Alert>
      )}
      {!tokens.length && (
        <Text size="sm" c="dimmed">
          {words.none}
        </Text>
      )}
      {tokens.length > 0 && (
        <Table>
          <Table.Thead>
            <Table.Tr>
              <Table.Th>{words.token}</Table.Th>
              <Table.Th>{words.created}</Table.Th>
              <Table.Th>{words.lastUsed}</Table.Th>
              <Table.Td />
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {tokens.map((token) => (
              <Table.Tr key={token.id}>
                <Table.Td style={{ overflowWrap: "anywhere" }}>{token.name}</Table.Td>
                <Table.Td c="dimmed">{moment(token.created)}</Table.Td>
                <Table.Td c="dimmed">{token.last_used ? moment(token.last_used) : words.never}</Table.Td>
                <Table.Td ta="right">
                  {onRevoke && (
                    <Button size="compact-sm" variant="subtle" color="red" onClick={() => setEnding(token)}>
                      {words.revoke}
                    </Button>
                  )}
                </Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      )}
      {ending && (
        <Confirm
          title={words.revokeTitle(ending.name)}
          hint={words.revokeHint}
          action={words.revokeNow}
          onConfirm={() => onRevoke?.(ending.id)}
          onClose={() => setEnding(undefined)}
        />
      )}
    </>
  );
}

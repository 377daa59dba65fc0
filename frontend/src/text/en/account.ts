export const account = {
  title: "Password and tokens",
  password: {
    title: "Password",
    current: "Current password",
    next: "New password",
    change: "Change password",
    changed: "Your password is changed.",
  },
  tokens: {
    title: "API tokens",
    hint: "A script sends one as “Authorization: Bearer TOKEN”, and may then do what you may.",
    name: "What the token is for",
    make: "Make token",
    once: "Copy it now. It is not shown again.",
    revoke: "Revoke",
  },
};

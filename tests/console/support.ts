export const button = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" });
export const shows = (page, text) => page.locator("#main").getByText(text).first().waitFor();

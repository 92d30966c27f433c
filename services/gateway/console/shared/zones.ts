/** Chromium still gives these zones their former names. It accepts today's too. */
const renamed: Record<string, string> = {
  "Africa/Asmera": "Africa/Asmara",
  "America/Buenos_Aires": "America/Argentina/Buenos_Aires",
  "America/Catamarca": "America/Argentina/Catamarca",
  "America/Coral_Harbour": "America/Atikokan",
  "America/Cordoba": "America/Argentina/Cordoba",
  "America/Godthab": "America/Nuuk",
  "America/Indianapolis": "America/Indiana/Indianapolis",
  "America/Jujuy": "America/Argentina/Jujuy",
  "America/Louisville": "America/Kentucky/Louisville",
  "America/Mendoza": "America/Argentina/Mendoza",
  "Asia/Calcutta": "Asia/Kolkata",
  "Asia/Katmandu": "Asia/Kathmandu",
  "Asia/Rangoon": "Asia/Yangon",
  "Asia/Saigon": "Asia/Ho_Chi_Minh",
  "Atlantic/Faeroe": "Atlantic/Faroe",
  "Europe/Kiev": "Europe/Kyiv",
  "Pacific/Enderbury": "Pacific/Kanton",
  "Pacific/Ponape": "Pacific/Pohnpei",
  "Pacific/Truk": "Pacific/Chuuk",
};

const todaysName = (zone: string) => renamed[zone] ?? zone;

/** Nothing on a machine with no zone set, which reports "Etc/Unknown" or an offset. */
export function browsersZone(format = Intl.DateTimeFormat()): string | undefined {
  const { timeZone } = format.resolvedOptions();
  return /^[A-Z]/.test(timeZone) && timeZone !== "Etc/Unknown" ? todaysName(timeZone) : undefined;
}

export function allZones(): string[] {
  return [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone").map(todaysName).sort()])];
}

/** Whether a search such as "new york" finds a zone. Its former name finds it too. */
export function matchesZone(zone: string, search: string): boolean {
  const plain = (text: string) => text.toLowerCase().replaceAll("_", " ").trim();
  const former = Object.keys(renamed).find((name) => renamed[name] === zone) ?? "";
  return [zone, former].some((name) => plain(name).includes(plain(search)));
}

import { formatTime } from "../format.ts";

export const Time = ({ value }: { value: string }) => <time dateTime={value}>{formatTime(value)}</time>;

/** A profile or phone by name. Names need not be unique, so its id follows. */
export const TargetName = ({ name, targetId, href }: { name: string; targetId?: string; href?: string }) => (
  <>
    <b dir="auto">{href ? <a href={href}>{name}</a> : name}</b> {targetId && <small>#{targetId}</small>}
  </>
);
